"""Draws docs/images/report.png anew: the report of `cudavision scan`, as Chromium shows it.

PYTHONPATH=tests /usr/bin/python3 tests/docs/draw_report.py
"""

import tempfile
from pathlib import Path

import yard
from command import chromium, cudavision
from paths import ROOT

ACTS = ("empty", 7), ("walk", 4), ("empty", 16), ("walk", 3), ("empty", 6)
SHAPES = "--zones=yard=0.15,0.15 0.97,0.15 0.97,0.97 0.15,0.97", "--lines=gate=0.6,0.55 0.6,1"

with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    yard.write(folder / "yard.mp4", yard.frames(*ACTS))
    outputs = "--report=report.html", "--clips=clips"
    cudavision("scan", "yard.mp4", *SHAPES, *outputs, cwd=folder, check=True)
    picture = ROOT / "docs/images/report.png"
    chromium(folder / "report.html", "--window-size=1100,470", f"--screenshot={picture}")

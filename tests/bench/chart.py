#!/usr/bin/python3
"""Draws the GPU's times against OpenCV's, from the JSON that run.py wrote."""

import argparse
import json
from pathlib import Path

import matplotlib
from cases import WORKS, Result
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from peers import TITLES
from tables import milliseconds, typical_ms

PANELS = ["knn-model", "default-faces", "fgd", "alt-faces", "mog2-model", "default-people"]
RIVALS = ["opencv-cuda", "opencv-opencl"]


def draw_panel(axes: Axes, work: str, results: dict[str, Result]) -> None:
    """Our time, and that of the fastest OpenCV code for the GPU."""
    found = {group: results.get(f"{group}/{work}/1080p", {}) for group in ["cuda", *RIVALS]}
    times = {group: typical_ms(result) for group, result in found.items() if "median_ms" in result}
    if "cuda" not in times:
        raise SystemExit(f"The results have no time for cuda/{work}/1080p")
    rival = min(times.keys() - {"cuda"}, key=times.__getitem__)
    mark = "*" if "stated" in found[rival] else ""

    bars = axes.barh(
        [TITLES[rival], TITLES["cuda"]], [times[rival], times["cuda"]], color=["#9aa0a6", "#1a7f37"]
    )
    ours = f"{milliseconds(times['cuda'])}  ({times[rival] / times['cuda']:.1f}×)"
    axes.bar_label(bars, [milliseconds(times[rival]) + mark, ours], padding=4)
    axes.set_title(WORKS[work].title, loc="left", fontsize=10, fontweight="bold")
    axes.set_xlim(0, 1.5 * max(times[rival], times["cuda"]))
    axes.set_xticks([])
    axes.set_frame_on(False)
    axes.tick_params(left=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path)
    parser.add_argument("svg", type=Path)
    arguments = parser.parse_args()
    report = json.loads(arguments.json.read_text())

    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "", "font.size": 9})
    figure = Figure(figsize=(9, 3.8), layout="constrained")
    for axes, work in zip(figure.subplots(len(PANELS) // 2, 2).flat, PANELS):
        draw_panel(axes, work, report["results"])
    gpu = report["machine"]["gpus"][0].split(",")[0]
    figure.supxlabel(f"Mean milliseconds for a 1080p frame on an {gpu}. * Stated median.", size=9)
    figure.savefig(arguments.svg, metadata={"Date": None})


if __name__ == "__main__":
    main()

"""Runs the `measure` program of a build, alone or under Nsight Compute."""

import csv
import json
import os
import subprocess
from collections import defaultdict
from pathlib import Path

import numpy as np
from cases import Case, Result

# A prime, so that a kernel which runs several times a frame is met in each of its roles.
PROFILE_EVERY = 37
METRICS = [
    "gpu__time_duration.sum",
    "dram__throughput.avg.pct_of_peak_sustained_elapsed",
    "sm__issue_active.avg.pct_of_peak_sustained_elapsed",
]


class Program:
    def __init__(self, build: Path, folder: Path) -> None:
        self.path = build / "tests" / "bench" / "measure"
        self.command = build / "gst" / "tool" / "cudavision"
        self.folder = folder
        self.environment = {**os.environ, "GST_PLUGIN_PATH": str(build / "gst")}
        self.obstacles: dict[str, str | None] = {}
        if not self.path.exists():
            raise SystemExit(f"{self.path} is missing: build the project, or give --build")

    def run(self, *arguments: str, under: tuple[str, ...] = ()) -> list[Result]:
        command = [*under, str(self.path), *arguments]
        process = subprocess.run(command, env=self.environment, stdout=subprocess.PIPE, text=True)
        if process.returncode not in (0, 1) or not process.stdout:
            raise SystemExit(f"{self.path} failed with status {process.returncode}")
        return [json.loads(line) for line in process.stdout.splitlines()]

    def obstacle(self, elements: str) -> str | None:
        """Why the elements do not work on this machine, or None if they do."""
        if elements not in self.obstacles:
            (result,) = self.run("--streams", "1", f"videotestsrc num-buffers=2 ! {elements}")
            self.obstacles[elements] = result.get("error")
        return self.obstacles[elements]

    def measure(self, cases: list[Case], under: tuple[str, ...] = ()) -> list[Result]:
        """The cases must have the same frames, options and needs."""
        first = cases[0]
        if reason := self.obstacle(first.needs):
            return [{"skipped": reason} for _ in cases]
        frames = first.frames
        source = ["--frames", str(frames.file(self.folder))]
        source += ["--skip", str(frames.skip), "--count", str(frames.count)]
        return self.run(*source, *first.options, *(case.pipeline for case in cases), under=under)

    def profile(self, case: Case, log: Path) -> Result:
        """Each kernel's share of the GPU's time, and how near it comes to the GPU's limits."""
        launches = "|".join(map(str, range(PROFILE_EVERY, 10_000, PROFILE_EVERY)))
        ncu = ("ncu", "--csv", "--page=raw", "--print-units=base", f"--log-file={log}")
        ncu_options = (
            "--clock-control=none",
            "--cache-control=none",
            f"--metrics={','.join(METRICS)}",
        )
        (result,) = self.measure([case], (*ncu, *ncu_options, f"--kernel-id=:::^({launches})$"))
        return {"kernels": summarise(log.read_text())} if "mean_ms" in result else result


def summarise(log: str) -> list[Result]:
    samples = defaultdict(list)
    for row in csv.DictReader(line for line in log.splitlines() if line.startswith('"')):
        if row["Kernel Name"]:
            samples[row["Kernel Name"]].append([float(row[m].replace(",", "")) for m in METRICS])

    total = sum(sample[0] for rows in samples.values() for sample in rows)
    kernels = []
    for name, rows in samples.items():
        nanoseconds, memory, issue = np.transpose(rows)
        kernels.append(
            {
                "kernel": name,
                "microseconds": nanoseconds.mean() / 1000,
                "share": nanoseconds.sum() / total,
                "memory_peak": np.average(memory, weights=nanoseconds) / 100,
                "issue_peak": np.average(issue, weights=nanoseconds) / 100,
            }
        )
    return kernels

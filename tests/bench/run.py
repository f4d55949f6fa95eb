#!/usr/bin/python3
"""Times the elements and their peers, prints tables, and writes the results as JSON."""

import argparse
import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

import cases
import commands
import cv2
import peers
import streams
import tables
from cases import Result
from program import Program

PROFILED = {
    f"kernels/{work}/1080p": cases.on_gpu(work, "1080p")
    for work in ("knn", "fgd", "mog2-model", "adaptive", "default-faces", "yunet", "overlay")
}
USUAL = [
    *(case.name for case in cases.ELEMENT_CASES),
    *streams.CASES,
    *peers.NAMES,
    *commands.NAMES,
]
ON_REQUEST = [*PROFILED, cases.SOAK.name]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "patterns",
        nargs="*",
        help="cases to run, like 'cuda/*/1080p' or 'streams' (all but 'kernels' and 'soak')",
    )
    parser.add_argument("--list", action="store_true", help="name the cases, and stop")
    parser.add_argument(
        "--build",
        type=Path,
        default=Path(__file__).resolve().parents[2] / "build",
        help="build folder",
    )
    parser.add_argument(
        "--frames", type=Path, help="folder that keeps the raw frames (11 GB) between runs"
    )
    parser.add_argument(
        "--output", type=Path, default=Path("benchmark.json"), help="JSON file to write"
    )
    return parser.parse_args()


def select(patterns: list[str]) -> list[str]:
    chosen = [] if patterns else USUAL
    for pattern in patterns:
        names = [n for n in USUAL + ON_REQUEST if fnmatch(n, pattern) or fnmatch(n, f"{pattern}/*")]
        if not names:
            raise SystemExit(f"No case matches {pattern}; --list names them")
        chosen += names
    return chosen


def describe_machine() -> Result:
    query = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    gpus = (
        subprocess.run(query, capture_output=True, text=True).stdout
        if shutil.which(query[0])
        else ""
    )
    cpuinfo = Path("/proc/cpuinfo").read_text().splitlines()
    return {
        "gpus": gpus.splitlines(),
        "cpu": next((line.split(": ")[1] for line in cpuinfo if line.startswith("model name")), ""),
        "cores": len(os.sched_getaffinity(0)),
        "opencv": cv2.__version__,
    }


def measure(program: Program, names: list[str], scratch: Path) -> Iterator[tuple[str, Result]]:
    chosen = [case for case in [*cases.ELEMENT_CASES, cases.SOAK] if case.name in names]
    # Cases on the same frames share a process, which saves starting the driver.
    for _, group in itertools.groupby(chosen, lambda case: (case.frames, case.options, case.needs)):
        batch = list(group)
        yield from zip((case.name for case in batch), program.measure(batch))

    for name in dict.fromkeys(names):
        if name in streams.CASES:
            yield name, streams.measure(name, program)
        elif name in PROFILED:
            yield name, program.profile(PROFILED[name], scratch / "ncu.csv")
        elif name in peers.NAMES:
            yield name, peers.measure(name, program.folder)
        elif name in commands.NAMES:
            yield name, commands.measure(name, program, scratch)


def main() -> int:
    arguments = parse_arguments()
    if arguments.list:
        print(*USUAL, *ON_REQUEST, sep="\n")
        return 0

    names = select(arguments.patterns)
    results = dict(peers.STATED)
    report = {"machine": describe_machine(), "results": results}
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.frames or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for name, result in measure(Program(arguments.build, folder), names, Path(scratch)):
            print(name, result.get("mean_ms", ""), file=sys.stderr)
            # A stated figure stays if the peer is not on this machine.
            if name not in results or "skipped" not in result:
                results[name] = result
            arguments.output.write_text(json.dumps(report, indent=2) + "\n")

    print(tables.markdown(results), end="")
    return any("error" in result for result in results.values())


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/python3
"""Scores cudabgfg's methods and OpenCV's on labelled sequences, by CDnet's rules.

A sequence is three files in the folder:

  NAME.mkv     the video
  NAME.gt.mkv  a grey label frame for each of its frames, in a lossless codec such as FFV1:
               255 is foreground, 0 and 50 (shadow) are background, 85 and 170 are not scored
  NAME.json    "first_scored" and "last_scored", the frames that count, numbered from 0

Every frame is shown to every method. Only 255 in a mask is foreground. Pixels are counted over
all scored frames of a sequence, and the mean is over the sequences.
"""

import argparse
import json
import os
import sys
from collections.abc import Callable
from contextlib import ExitStack
from itertools import zip_longest
from pathlib import Path

import cv2
import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[1]))

METHODS = ["knn", "fgd", "mog2", "adaptive"]
PEERS = {
    "KNN": lambda: cv2.createBackgroundSubtractorKNN(),
    "MOG2": lambda: cv2.createBackgroundSubtractorMOG2(),
    "GSOC": lambda: cv2.bgsegm.createBackgroundSubtractorGSOC(),
}
FOREGROUND = 255
SHADOW_LABEL = 50

# Turns a frame into masks, by the title of their row.
Subtractor = Callable[[np.ndarray], dict[str, np.ndarray]]
# Precision, recall and F, by the same titles.
Scores = dict[str, np.ndarray]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="holds the sequences")
    parser.add_argument("--methods", nargs="*", choices=METHODS, default=METHODS)
    parser.add_argument(
        "--peers",
        nargs="*",
        choices=PEERS,
        default=[name for name in PEERS if name != "GSOC" or hasattr(cv2, "bgsegm")],
        help="OpenCV's methods; GSOC needs opencv_contrib",
    )
    parser.add_argument("--properties", default="", help="for cudabgfg, like 'fill-holes=true'")
    parser.add_argument(
        "--build",
        type=Path,
        default=Path(__file__).resolve().parents[2] / "build",
        help="build folder; without a plugin in it, the installed one is used",
    )
    return parser.parse_args()


def element(method: str, properties: str, stack: ExitStack) -> Subtractor:
    from pipelines import Pipeline  # starts GStreamer, which must first know the plugin's path

    pipeline = stack.enter_context(Pipeline(f"cudabgfg method={method} {properties}"))
    return lambda frame: {method: pipeline.push(frame).mask == FOREGROUND}


def peer(name: str) -> Subtractor:
    """As it comes, and with the 5x5 median filter that CDnet's entries commonly use."""
    model = PEERS[name]()

    def apply(frame: np.ndarray) -> dict[str, np.ndarray]:
        mask = model.apply(frame) == FOREGROUND
        filtered = cv2.medianBlur(mask.view(np.uint8), 5).view(bool)
        return {f"cv2 {name}": mask, f"cv2 {name}, median": filtered}

    return apply


def count(mask: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Hits, false alarms and misses."""
    moving, still = labels == FOREGROUND, labels <= SHADOW_LABEL
    return np.array([np.count_nonzero(x) for x in (mask & moving, mask & still, ~mask & moving)])


def measures(hits: int, false_alarms: int, misses: int) -> np.ndarray:
    totals = [hits + false_alarms, hits + misses, hits + (false_alarms + misses) / 2]
    return np.array([hits / total if total else 0 for total in totals])


def score(description: Path, subtractors: list[Subtractor]) -> Scores:
    from clips import decode

    video, truth = description.with_suffix(".mkv"), description.with_suffix(".gt.mkv")
    for path in (video, truth):
        if not path.exists():
            raise ValueError(f"{path.name} is missing")
    match json.loads(description.read_text()):
        case {"first_scored": int(first), "last_scored": int(last)}:
            scored = range(first, last + 1)
        case _:
            raise ValueError('it needs the frame numbers "first_scored" and "last_scored"')

    counts: dict[str, np.ndarray] = {}
    for number, (frame, labels) in enumerate(zip_longest(decode(video), decode(truth, grey=True))):
        if frame is None or labels is None or frame.shape[:2] != labels.shape:
            raise ValueError(f"{video.name} and {truth.name} differ in size or length")
        for subtractor in subtractors:
            for title, mask in subtractor(frame).items():
                if number in scored:
                    counts[title] = counts.get(title, 0) + count(mask, labels)
    if not counts:
        raise ValueError("no frame is scored")
    return {title: measures(*tally) for title, tally in counts.items()}


def print_rows(sequence: str, scores: Scores) -> None:
    for title, figures in scores.items():
        print("", sequence, title, *(f"{x:.4f}" for x in figures), "", sep=" | ", flush=True)


def main() -> None:
    arguments = parse_arguments()
    descriptions = sorted(arguments.folder.glob("*.json"))
    if not descriptions:
        sys.exit(f"{arguments.folder} holds no sequence; see --help")
    if (arguments.build / "gst").is_dir():
        os.environ["GST_PLUGIN_PATH"] = str(arguments.build / "gst")

    print(" | Sequence | Method | Precision | Recall | F |\n | --- | --- | --- | --- | --- |")
    results = []
    for description in descriptions:
        cv2.setRNGSeed(1)  # KNN draws from OpenCV's global generator
        with ExitStack() as stack:
            ours = [element(method, arguments.properties, stack) for method in arguments.methods]
            try:
                results.append(score(description, ours + list(map(peer, arguments.peers))))
            except ValueError as error:
                sys.exit(f"{description}: {error}")
        print_rows(description.stem, results[-1])
    print_rows("mean", {title: np.mean([r[title] for r in results], 0) for title in results[0]})


if __name__ == "__main__":
    main()

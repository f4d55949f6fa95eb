"""The scoring command, and by it the accuracy of the adaptive method."""

import json
import subprocess
import sys
from itertools import islice

import cv2
import numpy as np
import pytest

import clips
from paths import BUILD, ROOT, shared
from pipelines import Pipeline

SIZE = 64
# A little under the adaptive method's F, and above that of OpenCV 4.6's KNN, MOG2 and GSOC.
FLOORS = {
    "CaVignal": 0.935,
    "HighwayI": 0.91,
    "PeopleAndFoliage": 0.94,
    "canoe": 0.96,
    "fall": 0.86,
    "highway": 0.955,
    "illumination": 0.7,
}


def run(folder, *options):
    command = [sys.executable, ROOT / "tests/bench/score.py", folder, "--build", BUILD, *options]
    return subprocess.run(command, capture_output=True, text=True)


def table(folder, *options):
    """Precision, recall and F by sequence and method."""
    process = run(folder, *options)
    assert process.returncode == 0, process.stderr
    rows = [line.strip(" |").split(" | ") for line in process.stdout.splitlines()[2:]]
    return {(row[0], row[1]): [float(x) for x in row[2:]] for row in rows}


def encode(path, frames):
    source = ["-f", "rawvideo", "-pix_fmt", "gray", "-s", f"{SIZE}x{SIZE}", "-i", "-"]
    command = ["ffmpeg", "-v", "error", "-y", *source, "-c:v", "ffv1", path]
    subprocess.run(command, input=frames.tobytes(), check=True)


@pytest.fixture
def folder(tmp_path):
    """A white square of 400 pixels appears in the one scored frame."""
    video = np.full((42, SIZE, SIZE), 60, np.uint8)
    video[40:, 10:30, 10:30] = 255
    labels = np.full_like(video, 255)
    labels[40] = 0
    # Of its rows, 10 are hits, 3 + 2 false alarms and 5 not scored. 15 more are misses.
    for first, end, label in [(13, 15, 50), (15, 17, 85), (17, 20, 170), (20, 45, 255)]:
        labels[40, first:end, 10:30] = label

    encode(tmp_path / "square.mkv", video)
    encode(tmp_path / "square.gt.mkv", labels)
    (tmp_path / "square.json").write_text(json.dumps({"first_scored": 40, "last_scored": 40}))
    return tmp_path


def test_pixels_are_counted_by_cdnets_rules(folder):
    scores = table(folder)
    assert {"knn", "fgd", "mog2", "adaptive", "cv2 KNN, median"} <= {key[1] for key in scores}
    for method in ("knn", "mog2", "cv2 MOG2"):
        assert scores["square", method] == scores["mean", method] == [0.6667, 0.4, 0.5]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda f: (f / "square.json").unlink(), "holds no sequence"),
        (lambda f: (f / "square.gt.mkv").unlink(), "square.gt.mkv is missing"),
        (lambda f: (f / "square.json").write_text("{}"), "first_scored"),
        (lambda f: encode(f / "square.mkv", np.zeros(SIZE * SIZE, np.uint8)), "size or length"),
    ],
)
def test_a_broken_sequence_is_named(folder, spoil, message):
    spoil(folder)
    process = run(folder, "--methods", "knn", "--peers")
    assert process.returncode == 1
    assert message in process.stderr and "Traceback" not in process.stderr


def test_adaptive_beats_opencv_on_every_sequence():
    scores = table(shared("data/bgs"), "--methods", "adaptive", "--peers")
    for sequence, floor in FLOORS.items():
        assert scores[sequence, "adaptive"][2] >= floor, sequence
    assert scores["mean", "adaptive"][2] >= 0.9


def scaled(factor):
    """Labels are grey, and must not be blended."""

    def scale(image, _):
        blending = cv2.INTER_AREA if factor < 1 else cv2.INTER_LINEAR
        blending = cv2.INTER_NEAREST if image.ndim == 2 else blending
        return cv2.resize(image, None, fx=factor, fy=factor, interpolation=blending)

    return scale


def grey(image, _):
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


def panned(image, number):
    """A window that moves a pixel in each frame, to and fro."""
    left = abs(number % 160 - 80)
    return np.ascontiguousarray(image[:, left : left + 240])


def zoomed(image, number):
    """By 0.1% in each frame. Labels are grey, and must not be blended."""
    move = cv2.getRotationMatrix2D((159.5, 119.5), 0, 1.001**number)
    blending = cv2.INTER_NEAREST if image.ndim == 2 else cv2.INTER_LINEAR
    return cv2.warpAffine(image, move, (320, 240), flags=blending)


def f_through(camera, sequence, first, first_scored, end, properties=""):
    """The adaptive method's F on a part of a sequence, as another camera would show it."""
    folder = shared("data/bgs")
    frames = clips.decode(folder / f"{sequence}.mkv", end)
    truth = clips.decode(folder / f"{sequence}.gt.mkv", end, grey=True)
    hits = errors = 0
    with Pipeline(f"cudabgfg method=adaptive {properties}") as pipeline:
        for number, (frame, labels) in enumerate(islice(zip(frames, truth), first, None)):
            mask = pipeline.push(camera(frame, number)).mask == 255
            labels = camera(labels, number)
            if first + number >= first_scored:
                hits += np.sum(mask & (labels == 255))
                errors += np.sum(mask & (labels <= 50)) + np.sum(~mask & (labels == 255))
    return hits / (hits + errors / 2)


@pytest.mark.parametrize("camera", [panned, zoomed])
def test_adaptive_follows_a_moving_camera(camera):
    assert f_through(camera, "highway", 600, 700, 900) >= 0.9


def test_adaptive_finds_a_boat_on_water_without_colour():
    assert f_through(grey, "canoe", 0, 350, 573) >= 0.86


def test_adaptive_learns_water_that_starts_as_foreground():
    assert f_through(scaled(1), "canoe", 0, 350, 573, "adaptive-sensitivity=1.4") >= 0.88


def test_adaptive_ignores_larger_leaves():
    assert f_through(scaled(1.5), "fall", 0, 299, 900) >= 0.8

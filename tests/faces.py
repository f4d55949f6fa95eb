"""The face models, the labelled photographs, and how boxes are scored on them."""

import functools
from collections import defaultdict

import cv2
import numpy as np

from paths import shared

DEFAULT_MODEL = "face_detection_yunet_2023mar.onnx"
RECOGNISABLE = range(30, 10_000)  # pixels of a face's shorter side
MARGIN = 0.2  # the overlay's redact-margin


def model(name=DEFAULT_MODEL):
    return shared(f"data/models/{name}")


def detector(name=DEFAULT_MODEL):
    return f'cudafacedetect model="{model(name)}"'


def install_model(data_folder):
    """Puts the default model where XDG_DATA_HOME=`data_folder` finds it."""
    folder = data_folder / "cudavision/models"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / DEFAULT_MODEL).symlink_to(model())


@functools.cache
def photograph(name):
    return cv2.imread(str(shared("data/faces-wild") / name))


def labels():
    """For each photograph its faces, as x, y, width, height and WIDER FACE's "invalid" flag."""
    faces = defaultdict(list)
    for line in shared("data/faces-wild/boxes.txt").read_text().splitlines():
        name, *numbers = line.split()
        faces[name].append(tuple(map(int, numbers)))
    return faces


def common_area(a, b):
    sides = np.minimum(np.add(a[:2], a[2:4]), np.add(b[:2], b[2:4])) - np.maximum(a[:2], b[:2])
    return sides.clip(0).prod()


def is_covered(face, boxes):
    """Whether a box, grown as for redaction, holds 80% of the face."""
    grown = (
        (x - MARGIN * w, y - MARGIN * h, (1 + 2 * MARGIN) * w, (1 + 2 * MARGIN) * h)
        for x, y, w, h in boxes
    )
    return any(common_area(face, box) >= 0.8 * face[2] * face[3] for box in grown)


def is_false(box, faces):
    """Whether the box's intersection over union with each face, of any size, is under 0.1."""
    areas = ((common_area(box, f), box[2] * box[3] + f[2] * f[3]) for f in faces)
    return all(common < 0.1 * (both - common) for common, both in areas)


def score(boxes_by_photograph, sizes=RECOGNISABLE):
    """Faces covered, faces that count, and false boxes a picture."""
    covered = counted = false = 0
    for faces, boxes in zip(labels().values(), boxes_by_photograph, strict=True):
        wanted = [face for face in faces if not face[4] and min(face[2:4]) in sizes]
        covered += sum(is_covered(face, boxes) for face in wanted)
        counted += len(wanted)
        false += sum(is_false(box, faces) for box in boxes)
    return covered, counted, false / len(labels())

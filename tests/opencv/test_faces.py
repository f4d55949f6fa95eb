"""cudafacedetect with the real models: against cv::FaceDetectorYN, and on labelled faces."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import cv2
import numpy as np
import pytest

import clips
import faces
import pipelines
from paths import BUILD

NEW_OPENCV = Path(os.environ.get("CUDAVISION_NEW_OPENCV", BUILD / "new-opencv")) / "bin/python"
OTHER_MODEL = "yunet_n_dynamic.onnx"  # which OpenCV 4 cannot load
SCORE_TOLERANCE = 0.001
# Photographs whose largest face is seen so.
FRONTAL = [
    "31_Waiter_Waitress_Waiter_Waitress_31_176.jpg",
    "50_Celebration_Or_Party_houseparty_50_408.jpg",
    "9_Press_Conference_Press_Conference_9_34.jpg",
]
IN_PROFILE = ["10_People_Marching_People_Marching_2_316.jpg", "23_Shoppers_Shoppers_23_854.jpg"]


def ask_opencv(pictures, thresholds=(0.6, 0.3)):
    """For each picture, rows of a box, five landmarks and a score."""
    if not NEW_OPENCV.exists():
        pytest.skip(f"{NEW_OPENCV} is missing; tests/run.sh installs it")
    program = Path(__file__).with_name("face_detector_yn.py")
    with tempfile.NamedTemporaryFile(suffix=".npz") as archive:
        np.savez(archive.name, *pictures)
        command = [NEW_OPENCV, "-I", program, faces.model(), archive.name]
        found = json.loads(subprocess.check_output([*command, *map(str, thresholds)]))
    return [clip(rows, picture) for rows, picture in zip(found, pictures, strict=True)]


def clip(rows, picture):
    rows = np.reshape(rows, (-1, 15))
    size = picture.shape[1::-1]
    ends = (rows[:, :2] + rows[:, 2:4]).clip(0, size)
    rows[:, :2] = rows[:, :2].clip(0, size)
    rows[:, 2:4] = ends - rows[:, :2]
    return rows[(rows[:, 2:4] >= 1).all(axis=1)]


def ask_element(pictures, model=faces.DEFAULT_MODEL, settings=""):
    return [
        np.reshape(
            [[*box, *o["landmarks"], o["confidence"]] for box, o in zip(r.boxes, r.objects)],
            (-1, 15),
        )
        for r in pipelines.run(f"{faces.detector(model)} {settings}", pictures)
    ]


def assert_same_faces(ours, opencvs, min_confidence=0.6):
    """A face whose score ties with the threshold may be in either alone."""
    tolerances = [1] * 14 + [SCORE_TOLERANCE]
    for index, pair in enumerate(zip(ours, opencvs, strict=True)):
        for these, those in (pair, pair[::-1]):
            for face in these[these[:, -1] > min_confidence + SCORE_TOLERANCE]:
                assert (abs(those - face) <= tolerances).all(axis=1).any(), f"{index}: {face}"
    assert sum(map(len, ours)) >= len(ours)


@pytest.fixture(scope="module")
def photographs():
    return [faces.photograph(name) for name in faces.labels()]


@pytest.fixture(scope="module")
def opencvs_faces(photographs):
    return ask_opencv(photographs)


@pytest.fixture(scope="module")
def our_score(photographs):
    return faces.score(rows[:, :4] for rows in ask_element(photographs))


def test_photographs_give_opencvs_faces(photographs, opencvs_faces):
    assert_same_faces(ask_element(photographs, settings="large-faces=false"), opencvs_faces)


def test_video_gives_opencvs_faces():
    frames = list(clips.megamind())[1::9]
    assert_same_faces(ask_element(frames, settings="large-faces=false"), ask_opencv(frames))


def test_other_thresholds_give_opencvs_faces(photographs):
    settings = "large-faces=false min-confidence=0.4 overlap-threshold=0.5"
    ours = ask_element(photographs[::8], settings=settings)
    assert_same_faces(ours, ask_opencv(photographs[::8], (0.4, 0.5)), 0.4)


def test_no_fewer_faces_are_covered_than_by_opencv(our_score, opencvs_faces):
    assert our_score[0] >= faces.score(rows[:, :4] for rows in opencvs_faces)[0]


def test_nine_faces_in_ten_are_covered_with_few_false_boxes(our_score):
    covered, counted, false_boxes = our_score
    assert covered >= 0.9 * counted > 0
    assert false_boxes <= 0.8


def is_hidden(name, frame_size, face_height, degrees=0, model=faces.DEFAULT_MODEL):
    """Moves a photograph's largest face to the middle of a frame, and sees if it is covered."""
    x, y, width, height, _ = max(faces.labels()[name], key=lambda face: face[3])
    middle, scale = (x + width / 2, y + height / 2), face_height / height
    matrix = cv2.getRotationMatrix2D(middle, degrees, scale)
    matrix[:, 2] += np.divide(frame_size, 2) - middle
    (found,) = ask_element([cv2.warpAffine(faces.photograph(name), matrix, frame_size)], model)
    size = np.multiply((width, height), scale)
    return faces.is_covered((*(frame_size - size) / 2, *size), found[:, :4])


@pytest.mark.parametrize("name", FRONTAL)
@pytest.mark.parametrize("height", [600, 1080])
def test_a_face_that_fills_a_1080p_frame_is_found(name, height):
    assert is_hidden(name, (1920, 1080), height)


@pytest.mark.parametrize("name", FRONTAL)
@pytest.mark.parametrize("degrees", [-25, 25])
@pytest.mark.parametrize("model", [faces.DEFAULT_MODEL, OTHER_MODEL])
def test_a_tilted_face_is_found(name, degrees, model):
    assert is_hidden(name, (640, 360), 120, degrees, model)


@pytest.mark.parametrize("name", IN_PROFILE)
def test_a_face_in_profile_is_found(name):
    assert is_hidden(name, (640, 360), 120)

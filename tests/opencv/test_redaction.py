"""OpenCV must not find the faces again that the overlay has redacted."""

import cv2
import pytest

import clips
import pipelines
from paths import OPENCV_DATA

CASCADE = OPENCV_DATA / "haarcascades/haarcascade_frontalface_default.xml"
FINDER = cv2.CascadeClassifier(str(CASCADE))
FPS = 24
# The element sees every frame, for hold-time. OpenCV is slower, and sees a sample.
SAMPLE = slice(None, None, 3)


def count_faces(picture):
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    return len(FINDER.detectMultiScale(grey, 1.25, 3, minSize=(30, 30)))


@pytest.fixture(scope="module")
def frames():
    return list(clips.megamind())


@pytest.fixture(scope="module")
def faces_before(frames):
    return sum(map(count_faces, frames[SAMPLE]))


@pytest.mark.parametrize("redact", ["blur", "mosaic"])
def test_under_a_tenth_of_the_faces_are_found_again(frames, faces_before, redact):
    description = f"cudahaardetect hold-time=0.2 ! cudavisionoverlay redact={redact}"
    pictures = [result.picture for result in pipelines.run(description, frames, fps=FPS)]

    assert faces_before > len(frames[SAMPLE])
    assert sum(map(count_faces, pictures[SAMPLE])) < faces_before / 10

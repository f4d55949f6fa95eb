"""The manual's redaction recipe on a clip as a phone stores it: sideways, and with sound."""

import json
import shlex
import subprocess

import cv2
import numpy as np
import pytest

import faces
from paths import ROOT

PHOTOGRAPH = "9_Press_Conference_Press_Conference_9_34.jpg"
SIZE = (240, 320)


def recipe(detector):
    text = (ROOT / "docs/recipes.md").read_text().replace("\\\n", " ")
    command = next(c for c in text.splitlines() if "cudafacedetect" in c and "audioconvert" in c)
    return command.replace("cudafacedetect", detector)


def ffmpeg(*arguments):
    return subprocess.check_output(["ffmpeg", "-v", "error", *arguments])


def as_shown(path, *options):
    """The first frame, turned as a player turns it."""
    data = ffmpeg(*options, "-i", path, "-frames:v", "1", "-c:v", "bmp", "-f", "image2pipe", "-")
    return cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_GRAYSCALE)


def write_sideways(path, picture):
    still, plain = path.with_name("still.png"), path.with_name("plain.mp4")
    cv2.imwrite(str(still), cv2.rotate(picture, cv2.ROTATE_90_CLOCKWISE))
    sources = ["-loop", "1", "-i", still, "-f", "lavfi", "-i", "sine"]
    ffmpeg(*sources, "-t", "0.4", "-pix_fmt", "yuv420p", plain)
    ffmpeg("-i", plain, "-c", "copy", "-metadata:s:v", "rotate=90", path)


@pytest.fixture
def face(tmp_path):
    """Writes door.mp4, and gives the rows and columns of its face as shown."""
    photograph = faces.photograph(PHOTOGRAPH)
    small = cv2.resize(photograph, SIZE, interpolation=cv2.INTER_AREA)
    write_sideways(tmp_path / "door.mp4", small)
    scale = np.tile(np.divide(SIZE, photograph.shape[1::-1]), 2)
    x, y, width, height = (scale * faces.labels()[PHOTOGRAPH][0][:4]).astype(int)
    return np.s_[y : y + height, x : x + width]


def assert_hidden(before, after, face):
    assert before.shape == after.shape == SIZE[::-1]
    edges = [cv2.Canny(picture, 60, 120)[face].sum() for picture in (before, after)]
    assert edges[1] < edges[0] / 10


def test_the_face_is_hidden_and_the_sound_and_orientation_stay(face, tmp_path):
    subprocess.run(shlex.split(recipe(faces.detector())), cwd=tmp_path, check=True, timeout=300)

    assert_hidden(as_shown(tmp_path / "door.mp4"), as_shown(tmp_path / "redacted.mp4"), face)
    probe = ["ffprobe", "-v", "error", "-show_streams", "-of", "json", tmp_path / "redacted.mp4"]
    streams = json.loads(subprocess.check_output(probe))["streams"]
    lengths = {stream["codec_type"]: float(stream["duration"]) for stream in streams}
    assert lengths == pytest.approx({"video": 0.4, "audio": 0.4}, abs=0.1)


@pytest.mark.parametrize("detector", [faces.detector(), "cudahaardetect"], ids=["network", "haar"])
def test_the_face_is_hidden_without_the_flip(detector, face, tmp_path):
    command = recipe(detector).replace("videoflip video-direction=auto", "identity")
    subprocess.run(shlex.split(command), cwd=tmp_path, check=True, timeout=300)

    stored = as_shown(tmp_path / "redacted.mp4", "-noautorotate")
    after = cv2.rotate(stored, cv2.ROTATE_90_COUNTERCLOCKWISE)
    assert_hidden(as_shown(tmp_path / "door.mp4"), after, face)

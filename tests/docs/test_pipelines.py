"""Runs every gst-launch-1.0 command that the manual shows, with stand-ins for the hardware."""

import json
import re
import shlex
import subprocess

import pytest

import clips
import faces
import yard
from paths import ROOT

FILE = "filesrc location=camera.mp4 ! qtdemux ! h264parse"
STAND_INS = {
    "v4l2src": f"{FILE} ! avdec_h264 ! videoconvert ! video/x-raw,format=YUY2",
    "rtspsrc": f"{FILE} ! rtph264pay",
    "uridecodebin": f"{FILE} ! avdec_h264",
    "nvh264dec": "avdec_h264 ! videoconvert ! video/x-raw,format=NV12",
    "nvh264enc": "x264enc",
    "cudaupload": "identity",
    "cudadownload": "identity",
    "autovideosink": "fakevideosink sync=false",
}
ACTS = ("empty", 4), ("walk", 2)
N_FRAMES = 6 * yard.FPS


def find_commands():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/**/*.md")]
    for page in sorted(pages):
        text = page.read_text()
        for found in re.finditer(r"^[ $]*(?:\w+=\S+ )*(gst-launch-1.0 (?:.*\\\n)*.*)", text, re.M):
            line = text.count("\n", 0, found.start()) + 1
            yield pytest.param(found[1].replace("\\\n", " "), id=f"{page.name}:{line}")


def with_stand_ins(words):
    """Replaces the elements in STAND_INS, and drops their properties."""
    replaced = False
    for word in words:
        if not (replaced and "=" in word):
            replaced = word in STAND_INS
            yield from STAND_INS[word].split() if replaced else [word]


def locations(command, element):
    return re.findall(rf"\b{element} [^!]*location=(\S+)", command)


def assert_logged_boxes_are_black(video, log):
    for picture, line in zip(clips.decode(video), log.read_text().splitlines(), strict=True):
        assert picture.mean() > 100
        for box in json.loads(line)["objects"]:
            assert picture[box["y"] :, box["x"] :][: box["height"], : box["width"]].max() < 32


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return yard.write(tmp_path_factory.mktemp("yard") / "yard.mp4", yard.frames(*ACTS))


def with_sound(video, path):
    tone = ["-f", "lavfi", "-i", "sine", "-shortest", "-c:v", "copy"]
    subprocess.run(["ffmpeg", "-v", "error", "-i", video, *tone, path], check=True)
    return path


@pytest.mark.parametrize("command", find_commands())
def test_pipeline_runs_to_its_end(command, video, tmp_path, monkeypatch):
    if "cudafacedetect" in command:
        faces.install_model(tmp_path)
        monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    if "audioconvert" in command:
        video = with_sound(video, tmp_path / "sound.mp4")
    launch, _, wanted = command.partition("| grep ")
    on_any_gpu = re.sub(r"device\d+(?=dec)|cuda-device-id=\d+", "", launch)
    words = list(with_stand_ins(shlex.split(on_any_gpu, comments=True)))
    assert not any("://" in word for word in words), "this source needs a stand-in"
    for name in {"camera.mp4", *locations(launch, "filesrc")}:
        (tmp_path / name).write_bytes(video.read_bytes())

    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, timeout=300)

    assert done.returncode == 0, done.stderr
    assert "WARNING" not in done.stdout + done.stderr
    assert wanted.strip() in done.stdout
    if "content=events" in launch and "fdsink" in launch:
        assert "motion" in [json.loads(line)["event"] for line in done.stdout.splitlines()]
    elif "cudavisionjson" in launch and "fdsink" in launch:
        assert sum(len(json.loads(line)["objects"]) for line in done.stdout.splitlines()) > 0
    for name in locations(launch, "cudavisionrecord"):
        assert len(list(clips.decode(tmp_path / (name % 0)))) >= 4 * yard.FPS
    for name in locations(launch, "filesink"):
        if "cudavisionjson" in launch and "json" in name:
            lines = (tmp_path / name).read_text().splitlines()
            assert sum(len(json.loads(line)["objects"]) for line in lines) > 0
        else:
            assert len(list(clips.decode(tmp_path / name))) == N_FRAMES
    if "redact=fill" in launch and "cudavisionjson" in launch:
        assert_logged_boxes_are_black(*(tmp_path / name for name in locations(launch, "filesink")))

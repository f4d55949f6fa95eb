"""Runs the example programs on a drawn scene whose motion is known to the frame."""

import os
import re
import signal
import subprocess
import sys

import numpy as np
import pytest

import clips
import recordings
import yard
from paths import BUILD, ROOT

PROGRAMS = BUILD / "examples"
ACTS = ("empty", 7), ("walk", 2), ("empty", 6), ("walk", 1)
WALKS = range(70, 90), range(150, 160)


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return yard.write(tmp_path_factory.mktemp("yard") / "a yard!.mkv", yard.frames(*ACTS))


def test_c_and_python_read_the_same_masks_and_boxes(tmp_path):
    video = yard.write(tmp_path / "yard.mkv", yard.frames(("empty", 2), ("walk", 1)))
    in_c = run(PROGRAMS / "read-metadata", video)
    in_python = run(sys.executable, ROOT / "examples/read_metadata.py", video)

    assert (in_c.returncode, in_python.returncode, in_python.stderr) == (0, 0, "")
    assert in_c.stdout == in_python.stdout
    foreground = [int(count) for count in re.findall(r"(\d+) foreground", in_c.stdout)]
    assert len(foreground) == 30
    assert foreground[19] < 100 and foreground[20] > 4000
    assert "  face " in in_c.stdout and "  motion " in in_c.stdout


@pytest.mark.parametrize(
    ("ending", "options"),
    [
        ("mp4", "-f lavfi -i sine=d=16 -c:v libx264 -g 10 -sc_threshold 0"),
        ("ts", "-c:v libx264 -g 10 -sc_threshold 0"),
        ("mkv", "-c:v libx265 -x265-params keyint=10:open-gop=0:log-level=none"),
    ],
    ids=["h264-with-sound", "h264-byte-stream", "h265"],
)
def test_each_event_is_recorded_with_pre_roll_and_unchanged(tmp_path, ending, options):
    options = [*options.split(), "-preset", "ultrafast", "-bf", "2"]
    video = yard.write(tmp_path / f"yard.{ending}", yard.frames(*ACTS), *options)
    source = list(clips.decode(video, grey=True))

    done = run(PROGRAMS / "record-motion", video, tmp_path / "clips")

    assert done.returncode == 0, done.stderr
    saved = sorted((tmp_path / "clips").iterdir())
    assert len(saved) == len(WALKS)
    for recording, walk in zip(saved, WALKS):
        frames = list(clips.decode(recording, grey=True))
        moving = np.array([np.abs(f.astype(int) - frames[0]).mean() > 1 for f in frames])
        pre_roll = moving.argmax()
        assert 2 * yard.FPS <= pre_roll <= 3 * yard.FPS
        assert np.array_equal(
            frames[: pre_roll + len(walk)], source[walk.start - pre_roll : walk.stop]
        )


@pytest.mark.parametrize(
    ("name", "options", "streams"),
    [
        ("in.avi", f"-f lavfi -i sine=d=9 -c:a pcm_alaw {recordings.MJPEG}", {"video", "audio"}),
        ("in.h264", recordings.H264, {"video"}),
    ],
    ids=["mjpeg-with-sound", "raw-h264"],
)
def test_other_cameras_streams_are_recorded(tmp_path, name, options, streams):
    video = recordings.write(tmp_path / name, 9, [range(90)], options)

    done = run(PROGRAMS / "record-motion", video, tmp_path / "clips")

    assert done.returncode == 0, done.stderr
    (clip,) = (tmp_path / "clips").iterdir()
    assert recordings.read_numbers(clip) == list(range(90))
    assert set(recordings.probe(clip)) == streams


def test_video_that_cannot_be_recorded_is_an_error(tmp_path):
    options = "-f lavfi -i sine=d=9 -c:v ffv1 -c:a aac"
    video = recordings.write(tmp_path / "in.mkv", 9, [range(90)], options)

    done = run(PROGRAMS / "record-motion", video, tmp_path / "clips")

    assert done.returncode == 1
    assert "no H.264, H.265 or MJPEG video" in done.stderr


def test_a_clip_is_complete_after_ctrl_c(tmp_path):
    video = yard.write(tmp_path / "yard.ts", yard.frames(("empty", 4), ("walk", 4)))
    command = [PROGRAMS / "record-motion", "fd://0", tmp_path / "clips"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as recorder:
        recorder.stdin.write(video.read_bytes())
        recorder.stdin.flush()
        assert b"Motion at" in recorder.stdout.readline()
        recorder.send_signal(signal.SIGINT)
        assert recorder.wait(60) == 0

    (recording,) = (tmp_path / "clips").iterdir()
    assert len(list(clips.decode(recording))) > 2 * yard.FPS


def test_a_failing_camera_leaves_the_others_running(video, tmp_path):
    (tmp_path / "junk.mp4").write_bytes(bytes(range(256)) * 99)
    sources = [video, tmp_path / "missing.mp4", tmp_path / "junk.mp4", video.as_uri()]

    done = run(PROGRAMS / "many-cameras", *sources)

    assert done.returncode == 1
    assert sorted(re.findall(r"camera (\d): failed", done.stderr)) == ["2", "3"]
    for camera in (1, 4):
        assert re.findall(rf"camera {camera}: motion begins at (\S+)", done.stdout) == [
            f"{walk.start / yard.FPS:.2f}" for walk in WALKS
        ]
        assert f"camera {camera}: finished" in done.stdout


def test_all_cameras_share_one_cuda_context(video, monkeypatch):
    monkeypatch.setenv("GST_DEBUG", "GST_CONTEXT:INFO")
    done = run(PROGRAMS / "many-cameras", video, video, video)

    if "on the CPU" in done.stdout and os.environ.get("CUDAVISION_REQUIRE_GPU") != "1":
        pytest.skip("there is no GPU")
    assert done.returncode == 0
    assert done.stderr.count("message with CUDA context") == 1


@pytest.mark.parametrize(
    "command",
    [
        [PROGRAMS / "read-metadata", "missing.mp4"],
        [sys.executable, ROOT / "examples/read_metadata.py", "missing.mp4"],
        [PROGRAMS / "record-motion", "missing.mp4", "clips"],
    ],
)
def test_a_missing_file_is_an_error(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = run(*command)

    assert done.returncode == 1
    assert "not found" in done.stderr

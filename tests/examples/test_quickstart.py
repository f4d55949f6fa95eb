"""Runs quickstart.sh on the kinds of file that people have."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

import clips
import yard
from paths import BUILD, ROOT

N_FRAMES = 3 * yard.FPS


def quickstart(*arguments, **options):
    environment = os.environ | {"CUDAVISION_BUILD": str(BUILD)} | options.pop("env", {})
    command = [ROOT / "examples/quickstart.sh", *arguments]
    text = {"text": True, "errors": "surrogateescape"}
    return subprocess.run(command, env=environment, capture_output=True, **text, **options)


def write(path, options=""):
    return yard.write(path, yard.frames(("empty", 2), ("walk", 1)), *options.split())


def take_results(done):
    """The frames of each video that was written."""
    assert done.returncode == 0, done.stderr
    for path in map(Path, re.findall(r"Result: +(.*)", done.stdout)):
        yield list(clips.decode(path))
        path.unlink()


def test_it_paints_and_sums_up_the_sample_clips(tmp_path):
    for name in ("vtest.avi", "Megamind.avi"):
        write(tmp_path / name, "-c:v mpeg4 -q:v 2")
    done = quickstart(env={"CUDAVISION_CLIPS": str(tmp_path)})
    first, second = take_results(done)

    assert len(first) == len(second) == N_FRAMES
    assert np.abs(first[19].astype(int) - yard.empty()).mean() < 4
    blue, _, red = first[20][168, 120]
    assert red > 120 > blue - 30, "the blue walker is tinted"
    assert re.search(r"frame \d+ \(\d+%\)", done.stdout)
    assert re.search(r"Back end: (cpu|cuda)", done.stdout)
    assert re.search(r"Faces: +in 10 of 30 frames", done.stdout)
    assert re.search(r"Speed: +[\d.]+ ms", done.stdout)


@pytest.mark.parametrize(
    ("name", "options", "size"),
    [
        ("-a 'b' \"c\" ! $d #%20 顔.mp4", "-f lavfi -i sine=d=3 -map 1 -map 0 -map 1", (270, 480)),
        ("caf\udce9 odd", "-s 241x135 -c:v libvpx -f webm", (134, 240)),
        ("tv.ts", "-c:v mpeg2video -flags +ilme+ildct", (270, 480)),
    ],
    ids=["audio", "odd", "interlaced"],
)
def test_it_takes_any_name_and_kind_of_video(tmp_path, name, options, size):
    write(tmp_path / name, options)
    (frames,) = take_results(quickstart(name, cwd=tmp_path))

    assert len(frames) == N_FRAMES
    assert frames[0].shape[:2] == pytest.approx(size, abs=2)


@pytest.mark.parametrize(
    ("name", "options", "n_frames"),
    [
        ("raw.mjpeg", "-f mjpeg", N_FRAMES),
        ("multipart.mjpg", "-f mpjpeg", N_FRAMES),
        ("picture.jpg", "-vf select=eq(n\\,0) -update 1", 1),
    ],
)
def test_it_times_frames_without_timestamps(tmp_path, name, options, n_frames):
    done = quickstart(write(tmp_path / name, f"-strict unofficial {options}"))
    result = re.search(r"Result: +(.*)", done.stdout)[1]
    probe = ["ffprobe", "-v", "error", "-show_entries", "format=duration", "-of", "csv=p=0", result]
    seconds = float(subprocess.check_output(probe))
    (frames,) = take_results(done)

    assert len(frames) == n_frames
    assert seconds == pytest.approx(n_frames / 25, abs=0.01)


def test_it_keeps_the_first_size_of_a_raw_stream(tmp_path):
    parts = write(tmp_path / "large.h264"), write(tmp_path / "small.h264", "-s 160x90")
    (tmp_path / "both.h264").write_bytes(b"".join(part.read_bytes() for part in parts))
    (frames,) = take_results(quickstart(tmp_path / "both.h264"))

    assert np.shape(frames) == (2 * N_FRAMES, yard.HEIGHT, yard.WIDTH, 3)


def test_it_turns_a_phones_video_upright(tmp_path):
    remux = ["-c", "copy", "-metadata:s:v", "rotate=90", tmp_path / "phone.mov"]
    subprocess.run(["ffmpeg", "-v", "error", "-i", write(tmp_path / "a.mp4"), *remux], check=True)
    (frames,) = take_results(quickstart(tmp_path / "phone.mov"))

    assert np.abs(frames[19].astype(int) - np.rot90(yard.empty())).mean() < 4


@pytest.mark.parametrize("name", ["missing.mp4", "empty.mp4", "text.mp4", "sound.wav", "."])
def test_it_names_a_file_that_is_no_video(tmp_path, name):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "text.mp4").write_text("No video here.\n" * 99)
    sound = ["-f", "lavfi", "-i", "sine=d=1", tmp_path / "sound.wav"]
    subprocess.run(["ffmpeg", "-v", "error", *sound], check=True)

    done = quickstart(name, cwd=tmp_path)

    assert done.returncode == 1
    assert re.fullmatch(rf"Cannot (read|process) .*{name}.*\n", done.stderr)
    assert "Result" not in done.stdout


def quickstart_on(folder, installed=None, offered=None, has_lists=True):
    """Runs it among stand-ins for a system's tools. Returns it, and the steps that it took."""
    log, lists = folder / "log", folder / "lists"
    tools = {
        "pkg-config": f"echo {installed}" if installed else "exit 1",
        "apt-cache": f"[ ! -f '{lists}' ] || echo '  Candidate: {offered}'",
        "dpkg-query": "exit 1",
        "sudo": 'exec "$@"',
        "apt-get": f"echo $2 >>'{log}'; touch '{lists}'",
        "meson": f"echo build >>'{log}'; exit 9",
    }
    for name, script in tools.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    log.touch()
    if has_lists:
        lists.touch()
    path = f"{folder}:{os.environ['PATH']}"
    done = quickstart(env={"PATH": path, "CUDAVISION_BUILD": str(folder / "build")})
    return done, log.read_text().split()


@pytest.mark.parametrize(
    ("system", "steps"),
    [
        ({"installed": "1.20.3", "offered": "1.20.3-0ubuntu1.1"}, []),
        ({"offered": "1.20.3-0ubuntu1.1"}, []),
        ({"offered": "1.20.3-0ubuntu1.1", "has_lists": False}, ["update"]),
    ],
    ids=["installed", "offered", "fresh-container"],
)
def test_it_stops_at_once_on_an_old_gstreamer(tmp_path, system, steps):
    done, taken = quickstart_on(tmp_path, **system)

    assert (done.returncode, taken) == (1, steps)
    assert re.search(r"GStreamer 1\.20\.3, .* needs 1\.22 or later", done.stderr)
    assert "docs/installing.md" in done.stderr


@pytest.mark.parametrize(
    "system",
    [
        {"offered": "1.22.0-2+deb12u1"},
        {"offered": "1.24.2-1", "has_lists": False},
        {"installed": "1.28.0", "offered": "1.20.3-0ubuntu1.1"},
    ],
    ids=["offered", "fresh-container", "own-copy"],
)
def test_it_goes_on_to_build_with_a_newer_gstreamer(tmp_path, system):
    _, taken = quickstart_on(tmp_path, **system)

    assert "install" in taken
    assert taken[-1] == "build"

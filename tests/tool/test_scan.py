"""cudavision scan, on a drawn scene whose motion is known to the frame."""

import base64
import csv
import json
import os
import re
import signal
import subprocess
from urllib.parse import unquote

import cv2
import numpy as np
import pytest

import clips
import yard
from command import COMMAND, cudavision, ffmpeg, ffprobe, packets, turn_for_players, view_in_browser

WALKS = [(5, 8), (15, 18)]
H264 = "-c:v libx264 -preset veryfast -g 5 -sc_threshold 0"
RIGHT = "0.62,0 1,0 1,1 0.62,1"


def draw(path, seconds, walks, options, fps=5):
    """Small and slow, to be scanned quickly. Every second walk goes back."""
    pictures = []
    for time in np.arange(0, seconds, 1 / fps):
        picture = yard.empty()
        for number, (begin, end) in enumerate(walks):
            if begin <= time < end:
                way = np.interp(time, (begin, end), (400, 100) if number % 2 else (100, 400))
                yard.draw_walker(picture, int(way))
        pictures.append(cv2.resize(picture, (128, 72), interpolation=cv2.INTER_AREA))
    raw = f"ffmpeg -v error -f rawvideo -pix_fmt bgr24 -s 128x72 -r {fps} -i - {options}"
    command = [*raw.split(), "-pix_fmt", "yuv420p", path]
    subprocess.run(command, input=np.array(pictures).tobytes(), check=True)
    return path


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    path = tmp_path_factory.mktemp("scan") / "yard.mp4"
    return draw(path, 22, WALKS, f"-f lavfi -i sine=d=22:r=8000 {H264}")


def scan(*arguments, status=0, **options):
    done = cudavision("scan", "--json", *arguments, **options)
    assert done.returncode == status, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()], done.stderr


def assert_times(events, expected, tolerance=0.5):
    found = [(event["begin"], event["end"]) for event in events]
    assert len(found) == len(expected), found
    assert np.allclose(found, expected, atol=tolerance), found


def test_the_table_has_a_players_times_and_the_lack_of_a_gpu_is_said_once(video):
    done = cudavision("scan", video, video, env={"CUDA_VISIBLE_DEVICES": ""})

    assert done.returncode == 0
    assert done.stdout.count(f"{video}: 2 motion events in 0:00:22.0\n") == 2
    rows = re.findall(r"0:00:(\S+) +0:00:(\S+) +\S+ +Motion\n", done.stdout)
    assert np.allclose(np.array(rows, float), WALKS * 2, atol=0.5)
    assert len(done.stderr.splitlines()) == 1 and "CPU" in done.stderr


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("raw.h264", "-c copy"),
        ("stream.ts", "-c copy -output_ts_offset 5000"),
        ("deep.mkv", "-c:v libx265 -x265-params log-level=none:keyint=5 -pix_fmt yuv420p10le"),
        ("mjpeg.avi", "-c:v mjpeg -q 3 -c:a pcm_mulaw"),
        ("old.avi", "-c:v msmpeg4 -q 3 -g 5 -an"),
    ],
)
def test_other_kinds_of_file_give_the_same_events_and_their_clips(video, tmp_path, name, options):
    source = ffmpeg(video, tmp_path / name, options)

    events, _ = scan(source, "--clips", tmp_path)

    assert_times(events, WALKS)
    for event in events:
        assert event["clip"].endswith(".mkv" if name.endswith(".avi") else ".mp4")
        frames = np.array(list(clips.decode(tmp_path / event["clip"], grey=True)), int)
        moving = np.flatnonzero(np.abs(frames - frames[0]).mean((1, 2)) > 2)
        assert len(moving) == 15 and 10 <= moving[0] <= 20 and len(frames) - moving[-1] >= 9


def test_sound_that_outlasts_the_video_is_no_damage(video, tmp_path):
    options = "-f lavfi -i sine=d=120:r=8000 -map 0:v -map 1 -c:v libx264 -c:a pcm_u8"

    events, log = scan(ffmpeg(video, tmp_path / "long-sound.mov", options))

    assert_times(events, WALKS)
    assert "long-sound" not in log


def test_clips_are_copies_with_sound_and_overwrite_nothing(video, tmp_path):
    folder = tmp_path / "new/100%s"

    events = [event for _ in range(2) for event in scan(video, "--clips", folder)[0]]

    assert sorted(event["clip"] for event in events) == sorted(map(str, folder.iterdir()))
    assert re.fullmatch(r".*/yard-00h00m0[45]s.mp4", events[0]["clip"])
    source = np.array(list(clips.decode(video, grey=True))).tobytes()
    for path in folder.iterdir():
        assert np.array(list(clips.decode(path, grey=True))).tobytes() in source
        assert set(packets(path, "a")) <= set(packets(video, "a"))
        assert float(ffprobe(path, "-show_streams")["streams"][1]["duration"]) > 6


def test_a_file_trimmed_long_after_a_key_frame_gives_each_event_its_clip_with_sound(tmp_path):
    keys = "-g 999 -force_key_frames 0,17"
    sound = "-f lavfi -i sine=d=25:r=8000"
    whole = draw(tmp_path / "whole.mp4", 25, [(11, 13), (20, 22)], f"{sound} {H264} {keys}")
    trimmed = tmp_path / "trimmed.mp4"
    trim = ["ffmpeg", "-v", "error", "-ss", "8", "-i", whole, "-c", "copy", trimmed]
    subprocess.run(trim, check=True)

    events, _ = scan(trimmed, "--clips", tmp_path / "clips")

    assert_times(events, [(3, 5), (12, 14)])
    paths = sorted((tmp_path / "clips").iterdir())
    assert [event["clip"] for event in events] == list(map(str, paths))
    assert all(len(packets(path, "a")) > 40 for path in paths)


def test_zones_and_lines(video):
    zones = "--zones", f"Tür={RIGHT}", "--zones", "sky=0,0 1,0 1,0.1 0,0.1"
    events, _ = scan(video, *zones, env={"LC_ALL": "C"})
    assert [event["zone"] for event in events] == ["Tür"] * 2
    assert_times(events, [(6.9, 8), (15, 16.1)], 0.7)

    assert scan(video, "--ignore-zones", "0,0.1 1,0.1 1,1 0,1")[0] == []

    events, _ = scan(video, "--lines", "gate=0.52,0 0.52,1", "--set", "motion-gap=10")
    assert [(event["event"], event.get("line"), event.get("direction")) for event in events] == [
        ("motion", None, None),
        ("line-crossed", "gate", "forward"),
        ("line-crossed", "gate", "backward"),
    ]
    assert_times(events, [(5, 18), (6.5, 6.5), (16.5, 16.5)])


def test_zones_lie_as_a_player_shows_a_turned_video(video, tmp_path):
    turned = turn_for_players(ffmpeg(video, tmp_path / "turned.mp4", "-vf transpose=clock -an"))

    assert_times(scan(turned, "--zones", RIGHT)[0], [(6.9, 8), (15, 16.1)], 0.7)


def test_names_stay_text_in_the_csv_and_the_report(video, tmp_path):
    name = '=1+1,"<img src=x onerror=alert(1)>" é#.mp4'
    zone = "@<b>&amp"
    (tmp_path / name).symlink_to(video)
    (tmp_path / "pages").mkdir()
    for earlier in "events.csv", "pages/report.html":
        (tmp_path / earlier).write_text("earlier")
    outputs = "--csv", "events.csv", "--report", "pages/report.html", "--clips", "clips"

    events, _ = scan(
        name, "gone", "--zones", f"{zone}=0,0 1,0 1,1 0,1", *outputs, cwd=tmp_path, status=1
    )

    assert [(event["source"], event["zone"]) for event in events] == [(name, zone)] * 2
    with open(tmp_path / "events.csv", encoding="utf-8", newline="") as table:
        assert [
            (r["source"], r["zone"], float(r["end"]), r["clip"]) for r in csv.DictReader(table)
        ] == [(f"'{name}", f"'{zone}", event["end"], event["clip"]) for event in events]

    page = view_in_browser(tmp_path / "pages/report.html")
    assert name in page["text"] and f"Motion in {zone}" in page["text"]
    assert "No such file" in page["text"]
    assert not {"script", "link", "iframe"} & set(page["tags"])
    assert np.allclose([mark[:2] for mark in page["marks"]], np.array(WALKS) / 22, atol=0.03)
    assert [unquote(link) for link in page["links"]] == [
        f"file://{tmp_path}/{event['clip']}" for event in events
    ]
    assert [size for *size, _ in page["pictures"]] == [[384, 216]] * 2
    for *_, address in page["pictures"]:
        jpeg = np.frombuffer(base64.b64decode(address.split(",")[1]), np.uint8)
        coat = np.abs(cv2.imdecode(jpeg, cv2.IMREAD_COLOR) - np.array([150, 90, 40])).max(2) < 30
        assert coat.sum() > 1000


def test_parts_give_the_events_of_a_single_pass(tmp_path):
    # The seam is at 95 s, and the second part starts at 75 s, with someone in view.
    walks = [(20, 23), (73, 77), (92.5, 97.5), (150, 153)]
    video = draw(tmp_path / "long.mkv", 170, walks, H264)
    lines = "--lines", "before=0.45,0 0.45,1; after=0.6,0 0.6,1", "--set", "downscale=2"

    whole, _ = scan(video, "--jobs", "1", *lines)
    parts, log = scan(video, "--jobs", "2", *lines, env={"GST_DEBUG": "cudavision:INFO"})

    assert re.findall(r"pass over .* from 0:(\S+)", log) in (
        ["00:00.0", "01:15.0"],
        ["01:15.0", "00:00.0"],
    )
    assert_times([event for event in whole if event["event"] == "motion"], walks, 0.7)
    assert len(whole) == 3 * len(walks)
    assert_times(parts, [(event["begin"], event["end"]) for event in whole], 1)


def test_an_unreadable_file_does_not_stop_the_others(video, tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "junk.mp4").write_bytes(bytes(range(256)) * 99)
    (tmp_path / "headless.mp4").write_bytes(video.read_bytes()[:20000])
    ffmpeg(video, tmp_path / "sound.m4a", "-vn -c copy")
    os.mkfifo(tmp_path / "pipe")
    causes = {
        "missing.mp4": "No such file",
        "empty.mp4": "empty",
        "junk.mp4": "no video",
        "headless.mp4": "no video",
        "sound.m4a": "sound, but no video",
        "pipe": "pipe",
        ".": "folder",
    }

    events, log = scan(*causes, video, cwd=tmp_path, status=1)

    assert_times(events, WALKS)
    for name, cause in causes.items():
        assert re.search(f"cudavision: {name}: Not scanned: .*{cause}", log)


@pytest.mark.parametrize(
    "name", ["cut.mkv", "cut.mp4", "cut.flv", "holed.mp4", "holed.mkv", "holed.ts"]
)
def test_a_damaged_file_gives_what_can_be_read(video, tmp_path, name):
    path = ffmpeg(video, tmp_path / name, "-an -c copy -movflags faststart")
    frames = ffprobe(path, "-show_packets")["packets"]
    start, stop = int(frames[55]["pos"]), int(frames[60]["pos"])
    data = path.read_bytes()
    hole = bytes(range(256)) * 999
    path.write_bytes(
        data[:start] + (hole[: stop - start] + data[stop:] if "holed" in name else b"")
    )

    events, log = scan(path, "--clips", tmp_path)

    # tsdemux takes a hole for a jump of the clock, and closes it.
    assert_times(events, WALKS if "holed" in name else WALKS[:1], 1 if "ts" in name else 0.5)
    assert all(list(clips.decode(tmp_path / event["clip"])) for event in events)
    assert "holed" in name or re.search(f"{name}: .* 0:00:1[01]", log)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--set mehtod=knn", 'no setting "mehtod"'),
        ("--set method=best", "knn, fgd, mog2 or adaptive"),
        ("--set motion-gap=2,5", "decimal point"),
        ("--set history=-1", "whole number from 1"),
        ("--set history", "PROPERTY=VALUE"),
        ("--set downscale=3", "downscale"),
        ("--zones 0,0", "zones"),
        ("--lines 0,0", "lines"),
        ("--csv nowhere/events.csv", "folder does not exist"),
        ("--csv yard.mp4", "also the input"),
        ("--report other.mp4", "may be a recording"),
        ("--clips other.mp4", "Cannot save clips"),
    ],
)
def test_a_mistake_is_named_before_anything_starts(video, tmp_path, arguments, cause):
    for name in "yard.mp4", "other.mp4":
        (tmp_path / name).write_bytes(video.read_bytes())

    done = cudavision("scan", "yard.mp4", *arguments.split(), cwd=tmp_path)

    assert done.returncode in (1, 2) and cause in done.stderr and not done.stdout
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [video.read_bytes()] * 2


def test_a_signal_keeps_what_was_found(video, tmp_path):
    endless = tmp_path / "endless.h264"
    endless.write_bytes(ffmpeg(video, endless, "-c copy").read_bytes() * 1000)
    screen, terminal = os.openpty()
    command = [COMMAND, "scan", video, endless, "--json", "--csv", tmp_path / "events.csv"]

    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal) as process:
        os.close(terminal)
        assert json.loads(process.stdout.readline())["source"] == str(video)
        shown = b""
        while not re.search(rb"Scanning +\d+%, \d+:\d\d:\d\d left", shown):
            shown += os.read(screen, 1000)
        process.terminate()
        process.stdout.read()

    assert process.returncode == -signal.SIGTERM
    assert (tmp_path / "events.csv").read_text().count(str(video)) == 2

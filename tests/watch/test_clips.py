"""The clips that `cudavision watch` saves, and the ones that it deletes."""

import fcntl
import http.server
import os
import re
import shutil
import subprocess
import threading
import time
from pathlib import Path

import cv2
import pytest

import clips
import yard
from camera_server import G711, playing
from watching import COMMAND, PATIENCE

DAY = 86400
SHORT = "timeout=60\nmotion-gap=1\npre-roll=1\npost-roll=0.5\n"


def codecs(path):
    entries = ["-show_entries", "stream=codec_name", "-of", "csv=p=0"]
    return subprocess.check_output(["ffprobe", "-v", "error", *entries, path], text=True).split()


def test_a_clip_has_the_visit_and_the_sound(server, watch, visit, tmp_path):
    camera = server({"s": f"{playing(visit)} {G711}"}).start()
    watching = watch(f"[defaults]\nclips=saved\n{SHORT}[camera 100% door]\nuri={camera.uri('s')}")

    path = Path(watching.wait_for("clip", "100% door")["location"])
    watching.stop()

    assert path.parent == tmp_path / "saved/100% door"
    assert re.fullmatch(r"\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d_[0-9a-f]{6}\.mp4", path.name)
    assert len(codecs(path)) == 2 and "h264" in codecs(path)
    has_walker = [frame[168, :, 2].min() < 55 for frame in clips.decode(path)]
    assert sum(has_walker) == 2 * yard.FPS
    assert has_walker.index(True) >= yard.FPS and not has_walker[-1]


@pytest.mark.parametrize("ending", ["sigterm", "frozen", "killed"])
def test_an_open_event_and_its_clip_are_closed(server, watch, pacing, ending):
    camera = server({"s": f"{playing(pacing)} {G711}"}).start()
    watching = watch(f"[camera door]\nuri={camera.uri('s')}\nclips=saved\ntimeout=6\nmotion-gap=30")

    watching.wait_for("motion_begin")
    if ending != "sigterm":
        camera.freeze() if ending == "frozen" else camera.kill()
        watching.wait_until(lambda: watching.lines[-1]["event"] == "lost")
    watching.stop()

    events = [line["event"] for line in watching.lines]
    first = events.index("motion")
    assert sorted(events[first : first + 3]) == ["clip", "motion", "motion"]
    assert events[first + 3 : first + 4] == ([] if ending == "sigterm" else ["lost"])
    assert len(list(clips.decode(Path(watching.find("clip")[0]["location"])))) >= 2 * yard.FPS


def test_they_are_closed_too_when_the_analysis_is_far_behind(watch, tmp_path):
    frames = yard.frames(("empty", 1), *[("walk", 3)] * 4)
    fast = ["-c:v", "libx264", "-preset", "ultrafast", "-vf", "scale=1280:720,fps=150"]
    video = yard.write(tmp_path / "fast.mkv", frames, *fast)
    slow = "backend=cpu\nn-threads=1\ndownscale=1\ntimeout=60"
    watching = watch(f"[camera door]\nuri={video.as_uri()}\nclips=saved\n{slow}\nmotion-gap=30")

    watching.wait_for("motion_begin")
    watching.stall(5)
    time.sleep(1)
    watching.stop()

    assert len(watching.find("motion_finished")) == len(watching.find("clip")) == 1


def test_events_go_on_when_a_clip_cannot_be_written(server, watch, pacing, tmp_path):
    camera = server({"s": f"{playing(pacing)} {G711}"})
    watching = watch(
        f"[camera door]\nuri={camera.uri('s')}\nclips=saved\ntimeout=60\nmotion-gap=30\n"
        "lines=gate=0.6,0 0.6,1"
    )
    watching.wait_for("lost")
    folder = tmp_path / "saved/door"
    folder.rmdir()
    folder.touch()
    camera.start()

    watching.wait_until(lambda: "door: Cannot create the clip" in watching.errors())
    watching.wait_for("line-crossed", count=len(watching.find("line-crossed")) + 1)
    watching.stop()

    assert len(watching.find("motion_begin")) == len(watching.find("motion_finished")) > 0
    assert not watching.find("clip")


def wait_for_files(folder, count):
    """A file has content only once the muxer has opened it."""
    deadline = time.monotonic() + PATIENCE
    while len([path for path in folder.glob("*.mp4") if path.stat().st_size]) < count:
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_clip_whose_folder_is_taken_away_has_no_line_and_goes_on(watch, pacing, tmp_path):
    watching = watch(
        f"[camera door]\nuri={pacing.as_uri()}\nclips=saved\ntimeout=60\nmotion-gap=30"
    )
    folder = tmp_path / "saved/door"

    wait_for_files(folder, 1)
    folder.rename(tmp_path / "bin")
    wait_for_files(folder, 1)
    watching.stop()

    assert {Path(line["location"]) for line in watching.find("clip")} == set(folder.iterdir())
    assert "was deleted or moved while it was being written" in watching.errors()


@pytest.mark.parametrize("stalls_errors", [False, True])
def test_a_stalled_reader_holds_up_neither_clips_nor_the_end(
    cleanup, pacing, tmp_path, stalls_errors
):
    config = tmp_path / "cameras.ini"
    # A zone that covers no pixel gives a warning with the first frame.
    config.write_text(
        f"[camera door]\nuri={pacing.as_uri()}\nclips=saved\ntimeout=60\nmax-duration=1\n"
        "zones=0,0 1,0 1,1 0,1; 0,0 0.0001,0 0,0.0001"
    )
    reader, full = os.pipe()
    cleanup.callback(os.close, reader)
    cleanup.callback(os.close, full)
    os.write(full, bytes(fcntl.fcntl(full, fcntl.F_GETPIPE_SZ)))
    errors = full if stalls_errors else subprocess.PIPE
    process = cleanup.enter_context(
        subprocess.Popen([*COMMAND, config], stdout=full, stderr=errors)
    )
    cleanup.callback(process.kill)

    wait_for_files(tmp_path / "saved/door", 2)
    process.terminate()

    assert process.wait(PATIENCE) == 0
    if not stalls_errors:
        assert re.search(rb"Lines lost, as standard output was not read: \d", process.stderr.read())


class MjpegCamera(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        for picture in yard.frames(("empty", 3), ("walk", 2)):
            data = cv2.imencode(".jpg", picture)[1].tobytes()
            head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(data)
            self.wfile.write(head + data + b"\r\n")
            time.sleep(1 / yard.FPS)


def test_an_mjpeg_camera_gives_matroska_clips_and_crossings(watch, cleanup):
    camera = cleanup.enter_context(http.server.HTTPServer(("127.0.0.1", 0), MjpegCamera))
    threading.Thread(target=camera.handle_request, daemon=True).start()
    watching = watch(
        f"[camera old]\nuri=http://127.0.0.1:{camera.server_port}/video\nclips=saved\n{SHORT}"
        "lines=gate=0.6,0 0.6,1",
        env=os.environ | {"no_proxy": "127.0.0.1"},
    )

    path = watching.wait_for("clip")["location"]
    watching.stop()

    assert path.endswith(".mkv") and codecs(path) == ["mjpeg"]
    crossings = [(line["line"], line["direction"]) for line in watching.find("line-crossed")]
    assert crossings == [("gate", "forward")]


def test_only_its_own_clips_are_deleted_by_age_and_by_size(server, watch, pacing, tmp_path):
    def cameras(uri, defaults, own=""):
        groups = f"[camera a]\nuri={uri}\n[camera b]\nuri={uri}\n{own}"
        return f"[defaults]\nclips={tmp_path}\ntimeout=60\n{defaults}\n{groups}"

    def survivors(defaults, own=""):
        watching = watch(cameras(down.uri("s"), defaults, own))
        watching.wait_for("lost", count=2)
        watching.stop()
        assert all(path.exists() for path in foreign)
        return "".join(name for name, path in saved.items() if path.exists())

    down = server({})
    recording = watch(cameras(pacing.as_uri(), "max-duration=1"))
    a, b = ([recording.wait_for("clip", name, n)["location"] for n in (1, 2, 3)] for name in "ab")
    recording.stop()
    saved = dict(zip("aAbBcC", (Path(path) for pair in zip(a, b) for path in pair)))
    for line in recording.find("clip"):
        if Path(line["location"]) not in saved.values():
            os.unlink(line["location"])
    for age, path in enumerate(reversed(saved.values())):
        os.truncate(path, 100_000)
        os.utime(path, (0, time.time() - age * DAY))
    oldest = saved["a"]
    foreign = [oldest.with_name(name) for name in ("2020-01-01_00-00-00_0a1b2c.mp4", "notes.txt")]
    foreign += [oldest.with_stem(f"{oldest.stem} burglar"), tmp_path / "b" / oldest.name]
    for path in foreign:
        shutil.copy2(oldest, path)

    assert survivors("") == "aAbBcC"
    assert survivors("keep-days=4.5") == "AbBcC"
    assert survivors("max-disk=450 kB") == "bBcC"
    assert survivors("max-disk=200kB", "max-disk=100K") == "bcC"
    assert survivors("max-disk=1K") == ""

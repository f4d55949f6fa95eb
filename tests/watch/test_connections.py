"""Cameras that are down, drop and freeze, on a real RTSP server."""

import os
import resource
import subprocess
import time
from datetime import UTC, datetime

import numpy as np

from camera_server import STILL, playing
from watching import COMMAND, PATIENCE


def states(watching, source):
    lines = [line for line in watching.lines if line["source"] == source]
    return [line["event"] for line in lines if line["event"] in ("connected", "lost")]


def test_a_camera_returns_after_each_kind_of_outage_and_the_others_go_on(server, watch):
    streams = {"s": STILL.format(rate=5)}
    steady, shaky = server(streams).start(), server(streams)
    watching = watch(
        f"[camera steady]\nuri={steady.uri('s')}\ntimeout=120\ntransport=udp\n"
        f"[camera shaky]\nuri={shaky.uri('s')}\ntimeout=4\n"
    )

    assert "Cannot connect to 127.0.0.1" in watching.wait_for("lost", "shaky")["reason"]
    shaky.start()
    watching.wait_for("connected", "shaky")
    shaky.kill()
    watching.wait_for("lost", "shaky", count=2)
    shaky.start()
    watching.wait_for("connected", "shaky", count=2)
    shaky.freeze()
    assert watching.wait_for("lost", "shaky", count=3)["reason"] == "No frame came for 4 s"
    shaky.thaw()
    watching.wait_for("connected", "shaky", count=3)
    shaky.freeze()
    watching.stop()

    assert states(watching, "shaky")[:6] == ["lost", "connected"] * 3
    assert states(watching, "steady") == ["connected"]


def test_events_have_the_cameras_name_and_the_time_of_day(server, watch, visit):
    camera = server({"s": playing(visit)}).start()
    start = datetime.now(UTC)
    watching = watch(
        "[defaults]\ntimeout=60\nzones=path=0,0.5 1,0.5 1,1 0,1; sky=0,0 1,0 1,0.1 0,0.1\n"
        f"[camera door]\nuri={camera.uri('s')}\n[camera replay]\nuri={visit.as_uri()}\n"
    )

    for source in ("door", "replay"):
        assert watching.wait_for("lost", source)["reason"] == "The stream ended"
        lines = [line for line in watching.lines if line["source"] == source]
        connected, begin, end, lost = lines[:4]
        assert (begin["event"], begin["zone"], end["zone"]) == ("motion", "path", "path")
        assert 1.2e9 < end["motion_finished"] - begin["motion_begin"] < 3e9
        times = [datetime.fromisoformat(line["wall-time"]) for line in (begin, end, lost)]
        assert start < times[0] <= times[1] < times[2] <= datetime.now(UTC)
        assert (connected["event"], lost["event"]) == ("connected", "lost")
    watching.stop()


def test_an_event_during_a_stall_is_caught_up_on(watch, visit):
    watching = watch(f"[camera door]\nuri={visit.as_uri()}\ntimeout=60\n")
    watching.wait_for("connected")
    watching.stall(8)

    watching.wait_for("lost")
    events = [line["event"] for line in watching.lines[:4]]
    assert events == ["connected", "motion", "motion", "lost"]
    assert "leaves frames out" not in watching.errors()
    watching.stop()


def test_it_stops_when_no_one_reads_its_lines(server, tmp_path):
    config = tmp_path / "cameras.ini"
    config.write_text(f"[camera door]\nuri={server({}).uri('s')}\n")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, config], **pipes) as process:
        process.stdout.close()
        assert process.wait(PATIENCE) == 1
        assert b"standard output cannot be written" in process.stderr.read()


def cameras(camera, count, defaults=""):
    groups = "".join(f"[camera {n}]\nuri={camera.uri('s')}\n" for n in range(count))
    return f"[defaults]\ntimeout={PATIENCE}\n{defaults}\n{groups}"


def test_200_cameras_run_under_a_soft_limit_of_1024_files(server, watch):
    def limit():
        _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (1024, hard))

    watching = watch(cameras(server({"s": STILL.format(rate=1)}).start(), 200), preexec_fn=limit)

    watching.wait_for("connected", count=200)
    assert watching.count_descriptors() > 1024
    watching.stop()
    assert len({line["source"] for line in watching.find("connected")}) == 200


def test_memory_and_descriptors_are_flat_over_100_reconnections(server, watch):
    def reconnect():
        connections = len(watching.find("connected"))
        camera.start()
        watching.wait_for("connected", count=connections + 20)
        outages = len(watching.find("lost"))
        camera.kill()
        watching.wait_for("lost", count=outages + 20)

    def measure():
        time.sleep(0.1)
        return [watching.count_descriptors(), *map(watching.status, ("Threads", "RssAnon"))]

    camera = server({"s": STILL.format(rate=5)})
    # What the allocators keep for reuse is bounded, but swings by megabytes from run to run.
    caches = "glibc.malloc.arena_max=1:glibc.malloc.tcache_count=0:glibc.pthread.stack_cache_size=0"
    uncached = os.environ | {"GLIBC_TUNABLES": caches, "G_SLICE": "always-malloc"}
    watching = watch(cameras(camera, 20, "clips=saved"), env=uncached)
    watching.wait_for("lost", count=20)
    reconnect()
    reconnect()
    # The least is what stays between the tries to connect.
    before = np.min([measure() for _ in range(15)], axis=0)
    for _ in range(5):
        reconnect()

    deadline = time.monotonic() + PATIENCE
    while any((growth := measure() - before) > (0, 10, 4096)):
        assert time.monotonic() < deadline, growth
    watching.stop()

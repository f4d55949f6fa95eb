"""The manual's MQTT recipe with a real broker, and the script in examples/deploy."""

import json
import os
import re
import signal
import subprocess
import time

from camera_server import STILL
from paths import BUILD, ROOT
from watching import PATIENCE

ENVIRONMENT = os.environ | {"PATH": f"{BUILD}/gst/tool:{os.environ['PATH']}:/usr/sbin"}


def start(cleanup, command, **options):
    process = subprocess.Popen(command, env=ENVIRONMENT, start_new_session=True, **options)
    cleanup.enter_context(process)
    cleanup.callback(lambda: process.poll() is None and os.killpg(process.pid, signal.SIGKILL))
    return process


def test_the_mqtt_recipe_publishes_each_line(server, cleanup, tmp_path):
    (recipe,) = re.findall(r"^.* \| mosquitto_pub .*$", (ROOT / "docs/watch.md").read_text(), re.M)
    port, camera = server({}).port, server({"s": STILL.format(rate=5)}).start()
    (tmp_path / "cameras.ini").write_text(f"[camera door]\nuri={camera.uri('s')}\ntimeout=60")
    (tmp_path / "broker.conf").write_text(f"listener {port} 127.0.0.1\nallow_anonymous true\n")
    pipes = {"cwd": tmp_path, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    address = f"-h 127.0.0.1 -p {port}"

    broker = start(cleanup, ["mosquitto", "-v", "-c", "broker.conf"], **pipes)
    assert any("running" in line for line in broker.stdout)
    subscribe = f"mosquitto_sub {address} -t cudavision/events -W {PATIENCE}"
    subscriber = start(cleanup, subscribe.split(), **pipes)
    assert any("SUBACK" in line for line in broker.stdout)
    start(cleanup, ["bash", "-c", recipe.replace("-h localhost", address)], cwd=tmp_path)

    first = json.loads(subscriber.stdout.readline())
    camera.kill()
    second = json.loads(subscriber.stdout.readline())
    assert (first["source"], first["event"], second["event"]) == ("door", "connected", "lost")


def test_the_script_logs_each_camera_of_a_list_and_heeds_sigterm(server, cleanup, tmp_path):
    camera = server({"s": STILL.format(rate=5)}, ["me", "hunter2"]).start()
    uris = camera.uri("s", "me:hunter2@"), camera.uri("s", "you:hunter2@")
    (tmp_path / "list").write_text("\r\n\n".join(uris))
    command = [ROOT / "examples/deploy/watch-cameras.sh", "list"]
    script = start(cleanup, command, cwd=tmp_path, stderr=subprocess.PIPE, text=True)

    def has(name, event):
        path = tmp_path / name
        return path.exists() and f'"event":"{event}"' in path.read_text()

    deadline = time.monotonic() + PATIENCE
    while not (has("0.ndjson", "connected") and has("1.ndjson", "lost")):
        assert time.monotonic() < deadline and script.poll() is None
        time.sleep(0.1)
    script.terminate()

    assert "hunter2" not in script.stderr.read()
    assert script.wait() == 0

"""What all of cudavision's subcommands share, and get-model."""

import http.server
import re
import threading

import pytest

from command import cudavision
from paths import BUILD, ROOT, shared

MODEL = "face_detection_yunet_2023mar.onnx"
ON_HUB = f"/opencv/face_detection_yunet/resolve/main/{MODEL}"


def test_the_version_is_the_projects():
    version = re.search(r"version: '(.*)'", (ROOT / "meson.build").read_text())[1]

    assert cudavision("--version").stdout == f"cudavision {version}\n"


def test_the_manuals_name_every_command_and_option():
    page, *guides = (ROOT / "docs" / name for name in ("cudavision.1", "command.md", "watch.md"))
    manuals = [page.read_text(), "".join(guide.read_text() for guide in guides)]
    commands = re.findall(r"^  (\S+)  ", cudavision("--help").stdout, re.MULTILINE)

    assert {"scan", "redact", "watch", "get-model"} <= set(commands)
    for command in commands:
        done = cudavision(command, "--help")
        assert done.returncode == 0
        for word in {command, *re.findall(r"--[a-z-]+", done.stdout)} - {"--help"}:
            assert all(word in manual.replace("\\-", "-") for manual in manuals), word


@pytest.mark.parametrize(
    "arguments", ["", "sacn", "scan", "scan --jsno a", "redact a.mp4", "get-model yunet"]
)
def test_a_mistaken_call_points_to_the_help(arguments):
    done = cudavision(*arguments.split())

    assert (done.returncode, done.stdout) == (2, "")
    assert "--help" in done.stderr


class Hub(http.server.BaseHTTPRequestHandler):
    """Redirects to the file, as the real one does."""

    def do_GET(self):
        self.server.requests.append(self.path)
        if self.path == f"/mirror{ON_HUB}":
            self.send_response(302)
            self.send_header("Location", "/blob")
            self.end_headers()
        elif self.path == "/blob" and self.server.body is not None:
            self.send_response(200)
            self.send_header("Content-Length", self.server.length or len(self.server.body))
            self.end_headers()
            self.wfile.write(self.server.body)
        else:
            self.send_error(404)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path):
    if "#define HAVE_CURL" not in (BUILD / "config.h").read_text():
        pytest.skip("this build has no libcurl")
    with http.server.HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests, server.length = [], None
        server.target = tmp_path / "data/cudavision/models" / MODEL
        server.environment = {
            "HF_ENDPOINT": f"http://me:secret@127.0.0.1:{server.server_port}/mirror/",
            "XDG_DATA_HOME": str(tmp_path / "data"),
            "no_proxy": "127.0.0.1",
        }
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_the_model_is_fetched_once_and_again_if_it_is_damaged(hub):
    hub.body = shared(f"data/models/{MODEL}").read_bytes()

    for n_requests, damages in (2, False), (2, True), (4, False):
        done = cudavision("get-model", env=hub.environment)
        assert (done.returncode, done.stdout) == (0, f"{hub.target}\n")
        assert hub.target.read_bytes() == hub.body
        assert len(hub.requests) == n_requests
        if damages:
            hub.target.write_bytes(hub.body[:-1])


@pytest.mark.parametrize(
    ("body", "length", "cause"),
    [
        (b"<html>Log in</html>", None, "SHA-256"),
        (b"", None, "SHA-256"),
        (b"cut off", 232589, "remaining|missing"),
        (bytes(9 << 20), None, "too large"),
        (None, None, "404"),
    ],
    ids=["page", "empty", "cut-off", "huge", "missing"],
)
def test_a_wrong_download_is_not_kept(hub, tmp_path, body, length, cause):
    hub.body, hub.length = body, length
    done = cudavision("get-model", env=hub.environment)

    assert (done.returncode, done.stdout) == (1, "")
    assert re.search(cause, done.stderr) and "secret" not in done.stderr
    assert not list(tmp_path.iterdir())

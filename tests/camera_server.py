"""Cameras for tests: an RTSP server in a process of its own, which can be killed or frozen."""

import json
import signal
import socket
import subprocess
import sys
from pathlib import Path

STILL = (
    "videotestsrc is-live=true pattern=black ! video/x-raw,format=I420,width=64,height=48,"
    "framerate={rate}/1 ! x264enc tune=zerolatency key-int-max=1 threads=1 ! rtph264pay name=pay0"
)
G711 = "audiotestsrc ! audio/x-raw,rate=8000,channels=1 ! alawenc ! rtppcmapay name=pay1"


def playing(video, payloader="h264parse ! rtph264pay config-interval=-1"):
    """A stream that starts the Matroska file anew for each client."""
    return f'filesrc location="{video}" ! matroskademux ! {payloader} name=pay0'


class Server:
    """Serves pipelines by their paths. Clients of a live one share it."""

    def __init__(self, streams, login=None):
        self.settings = {"streams": streams, "login": login}
        self.process = None
        # Bound but not listening: the port refuses connections, and no one else can take it.
        self.reservation = socket.socket()
        self.reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.reservation.bind(("127.0.0.1", 0))
        self.port = self.reservation.getsockname()[1]

    def uri(self, path, credentials=""):
        return f"rtsp://{credentials}127.0.0.1:{self.port}/{path}"

    def start(self):
        command = [sys.executable, Path(__file__), str(self.port), json.dumps(self.settings)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE)
        assert self.process.stdout.readline() == b"ready\n"
        return self

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.communicate()
        self.process = None

    def close(self):
        self.kill()
        self.reservation.close()


def serve(port, streams, login):
    import gi

    gi.require_version("Gst", "1.0")
    gi.require_version("GstRtspServer", "1.0")
    from gi.repository import GLib, Gst, GstRtspServer

    Gst.init(None)
    server = GstRtspServer.RTSPServer(address="127.0.0.1", service=port, backlog=256)
    permissions = GstRtspServer.RTSPPermissions()
    if login:
        token = GstRtspServer.RTSPToken()
        token.set_string("media.factory.role", "viewer")
        guard = GstRtspServer.RTSPAuth()
        guard.add_basic(GstRtspServer.RTSPAuth.make_basic(*login), token)
        server.set_auth(guard)
        for right in ("access", "construct"):
            permissions.add_permission_for_role("viewer", f"media.factory.{right}", True)
    for path, pipeline in streams.items():
        factory = GstRtspServer.RTSPMediaFactory(launch=f"( {pipeline} )")
        factory.set_shared("is-live" in pipeline)
        factory.set_permissions(permissions)
        server.get_mount_points().add_factory(f"/{path}", factory)
    assert server.attach(None)
    print("ready", flush=True)
    GLib.MainLoop().run()


if __name__ == "__main__":
    serve(sys.argv[1], **json.loads(sys.argv[2]))

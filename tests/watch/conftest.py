"""Servers, scenes and commands that end with their test."""

import contextlib
import itertools

import pytest

import yard
from camera_server import Server
from watching import Watch


@pytest.fixture
def cleanup():
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def server(cleanup):
    """Makes a Server, which is not started yet."""
    return lambda *settings: cleanup.enter_context(contextlib.closing(Server(*settings)))


@pytest.fixture
def watch(cleanup, tmp_path):
    """Starts the command on a configuration, given as text or bytes."""
    numbers = itertools.count()

    def start(text, *arguments, **options):
        config = tmp_path / f"cameras-{next(numbers)}.ini"
        config.write_bytes(text if isinstance(text, bytes) else text.encode())
        return cleanup.enter_context(contextlib.closing(Watch(config, *arguments, **options)))

    return start


@pytest.fixture(scope="session")
def visit(tmp_path_factory):
    """Someone walks through from 3 to 5 s, and the stream ends at 8 s."""
    acts = ("empty", 3), ("walk", 2), ("empty", 3)
    return yard.write(tmp_path_factory.mktemp("yard") / "visit.mkv", yard.frames(*acts))


@pytest.fixture(scope="session")
def pacing(tmp_path_factory):
    """From 3 s on, someone walks through again and again, for 30 s."""
    frames = [yard.empty()] * 3 * yard.FPS + list(yard.frames(("walk", 3))) * 10
    options = ["-c:v", "libx264", "-preset", "ultrafast", "-g", "10", "-s", "240x136"]
    return yard.write(tmp_path_factory.mktemp("yard") / "pacing.mkv", frames, *options)

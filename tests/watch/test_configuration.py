"""Configurations as people save them, with their mistakes, and the passwords in them."""

import os
import resource
import subprocess

import pytest

from camera_server import STILL
from watching import COMMAND

DOOR = "[camera door]\nuri=rtsp://me:hunter2@127.0.0.1:1/stream\n"


def refusal(tmp_path, text, *arguments, **options):
    config = tmp_path / "cameras.ini"
    config.write_bytes(text if isinstance(text, bytes) else text.encode())
    done = subprocess.run(
        [*COMMAND, config, *arguments], capture_output=True, text=True, timeout=60, **options
    )
    assert done.returncode in (1, 2)
    assert done.stdout == "" and "hunter2" not in done.stderr
    assert os.listdir(tmp_path) == ["cameras.ini"]
    return done.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (DOOR + "methd=knn", 'line 3: [camera door] methd: There is no setting "methd"'),
        (DOOR + "method=best", "[camera door] method: method must be"),
        (DOOR + "zones=0,0 1", "[camera door] zones: "),
        (DOOR + "zones=rtsp://me:hunter2@x", "zones: an address belongs in the key uri"),
        (DOOR + "timeout=soon", "[camera door] timeout: it must be a number of seconds"),
        (DOOR + "timeout=5 # s", "timeout: a comment needs a line of its own"),
        (DOOR + "timeout=5\ntimeout=6", "line 4: [camera door] timeout: it is set on line 3"),
        (DOOR + "transport=sctp", "transport: it must be tcp or udp"),
        (DOOR + "[defaults]\nclips=new\nkeep-days=-1", "line 5: [defaults] keep-days: "),
        (DOOR + "max-disk=200", "max-disk: it needs a unit"),
        (DOOR + "max-disk=lots", "max-disk: it must be a size"),
        (DOOR + 'clips="my clips"', "clips: write it without quotes"),
        (DOOR + "clips=cameras.ini", "[camera door] clips: cannot write to"),
        (DOOR + DOOR.replace("door", " door "), "line 3: [camera  door]: this group stands twice"),
        (DOOR.replace("door", "../up"), "a name must not start with a dot"),
        (DOOR.replace("camera", "kamera"), "a group must be [defaults] or [camera NAME]"),
        (DOOR.replace("camera door", "defaults"), "uri belongs in a camera's group"),
        (DOOR.replace("uri=", "url="), "[camera door]: the key uri is missing"),
        (DOOR.replace("uri=", ""), "line 2: it is neither [a group], a key=value nor"),
        (DOOR.replace("uri=", "").replace("stream", "?a=b"), "line 2: it is neither"),
        (DOOR + "password hunter2==", "line 3: it is neither"),
        (DOOR.replace("rtsp://", ""), "uri: it must start with rtsp://"),
        (DOOR.replace("hunter2", "hunter2/x"), "uri: an @ follows a /, ? or #"),
        (DOOR.replace("@127.0.0.1:1", ""), "uri: its host or its port is malformed"),
        (DOOR.split("\n")[1], "line 1: uri stands before the first group"),
        (DOOR.encode("utf-16"), "it is UTF-16 or no text at all; save it as UTF-8"),
        (DOOR.replace("door", "tür").encode("latin-1"), "line 1: it is not UTF-8 text"),
        ("[defaults]\n", "it has no group [camera NAME]"),
    ],
    ids=lambda value: None if "\n" not in str(value) else "",
)
def test_a_mistake_is_named_before_anything_starts(tmp_path, text, message):
    assert message in refusal(tmp_path, text)


@pytest.mark.parametrize("shard", ["3/2", "1", "0/0", "a/b"])
def test_a_malformed_shard_is_refused(tmp_path, shard):
    assert "--shard must be K/N" in refusal(tmp_path, DOOR, "--shard", shard)


def test_too_few_descriptors_are_refused(tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))

    text = "".join(DOOR.replace("door", str(n)) for n in range(50))
    assert "the hard limit is 256" in refusal(tmp_path, text, preexec_fn=limit)


def test_checking_starts_nothing(watch, tmp_path):
    checking = watch(DOOR + "clips=new", "--check")

    assert checking.process.wait(60) == 0
    assert not checking.lines and not (tmp_path / "new").exists()


def test_a_file_reads_the_same_however_it_is_saved(server, watch):
    password = r"s;c%r@t\n:=x"
    camera = server({"s": STILL.format(rate=5)}, ["me", password]).start()
    escaped = "".join(f"%{ord(letter):02X}" for letter in password)
    text = (
        "\ufeff; as Notepad saves it\r\n"
        f"[camera pasted]\r\nuri={camera.uri('s', f'me:{password}@')}\r\n"
        f"  [ camera \t spaced  ]  \r\n\t uri \t=  {camera.uri('s', f'me:{escaped}@')}  \r\n\r\n"
        f'[camera "keys" \\ 門]\rpassword = {password}\ruri={camera.uri("s")}\r'
        f"[camera wrong]\nuri={camera.uri('s?pw=hunter2', 'me:hunter2%41@')}\n"
        f"[camera astray]\nuri={camera.uri('hunter2', f'me:{password}@')}\n"
        "[defaults]\nuser=me\ntimeout=60"
    )
    watching = watch(text.encode() + b"\n# caf\xe9")

    for name in ("pasted", "spaced", '"keys" \\ 門'):
        watching.wait_for("connected", name)
    assert "refuses the user or the password" in watching.wait_for("lost", "wrong")["reason"]
    assert "Cannot find the stream" in watching.wait_for("lost", "astray")["reason"]
    watching.stop()
    output = str(watching.lines) + watching.errors()
    assert "hunter2" not in output and "s;c" not in output


@pytest.mark.parametrize("shards", [("0/2", "1/2"), ("2/2", "1/2")])
def test_shards_divide_the_cameras(server, watch, shards):
    down = server({})
    text = "".join(f"[camera {n}]\nuri={down.uri('s')}\n" for n in range(5))

    for shard, names in zip(shards, (["0", "2", "4"], ["1", "3"])):
        watching = watch(text, "--shard", shard)
        watching.wait_for("lost", count=len(names))
        watching.stop()
        assert sorted(line["source"] for line in watching.lines) == names

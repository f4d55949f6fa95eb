"""Small recordings in which no two frames are alike, and what ffmpeg reads in clips of them."""

import json
import subprocess

import numpy as np

WIDTH, HEIGHT, FPS = 128, 96, 10
KEYS = f"-g {FPS} -sc_threshold 0"
H264 = f"-c:v libx264 -preset veryfast -qp 20 -x264-params b-adapt=0 {KEYS}"
H265 = f"-c:v libx265 -preset ultrafast -x265-params pools=1:log-level=none:keyint={FPS}:scenecut=0"
MJPEG = "-c:v mjpeg -q:v 3 -strict unofficial"
# The frame's number is written along the top edge.
ANALYSIS = 'cudabgfg ignore-zones="0,0 1,0 1,0.2 0,0.2" motion-gap=1 attach-mask=false'


def draw(number, moves):
    picture = np.full((HEIGHT, WIDTH), 100, np.uint8)
    for bit in range(12):
        picture[:8, 8 * bit : 8 * bit + 8] = 200 * (number >> bit & 1)
    if moves:
        x = number * 11 % (WIDTH - 24)
        picture[40:80, x : x + 24] = 240
    return picture


def write(path, seconds, walks, options):
    """`walks` are the ranges of frames in which something moves."""
    numbers = range(seconds * FPS)
    data = b"".join(draw(n, any(n in walk for walk in walks)).tobytes() for n in numbers)
    raw = f"-f rawvideo -pix_fmt gray -s {WIDTH}x{HEIGHT} -r {FPS} -i -"
    command = f"ffmpeg -v error {raw} {options} -pix_fmt yuv420p -threads 1".split()
    subprocess.run([*command, f"file:{path}"], input=data, check=True)
    return path


def read_numbers(path, may_be_cut=False):
    """The number in each frame. Any complaint of the decoder fails."""
    raw = f"-an -vf setpts=N/TB,scale={WIDTH}:{HEIGHT} -vsync 0 -f rawvideo -pix_fmt gray -".split()
    command = ["ffmpeg", "-nostdin", "-v", "error", "-noautorotate", "-i", path, *raw]
    done = subprocess.run(command, capture_output=True)
    assert may_be_cut or (done.returncode, done.stderr) == (0, b"")
    frames = np.frombuffer(done.stdout, np.uint8).reshape(-1, HEIGHT, WIDTH)
    return ((frames[:, 4, 4:96:8] > 100) @ (1 << np.arange(12))).tolist()


def decode(path, options):
    """The bytes that ffmpeg gives for these output options."""
    command = ["ffmpeg", "-nostdin", "-v", "error", "-i", path, *options.split(), "-"]
    return np.frombuffer(subprocess.check_output(command), np.uint8)


def probe(path):
    """What ffprobe says of "video" and "audio", each with the sorted "times" of its packets."""
    entries = "stream:stream_side_data:packet=stream_index,pts_time"
    command = ["ffprobe", "-v", "error", "-show_entries", entries, "-of", "json", path]
    found = json.loads(subprocess.check_output(command))
    for stream in found["streams"]:
        packets = [p for p in found["packets"] if p["stream_index"] == stream["index"]]
        stream["times"] = sorted(float(packet["pts_time"]) for packet in packets)
    return {stream["codec_type"]: stream for stream in found["streams"]}

"""Video files as NumPy frames, decoded by ffmpeg."""

import json
import subprocess

import numpy as np

from paths import CLIPS

# The reference results were recorded on frames that were decoded in this way.
DECODER_FLAGS = {"vtest.avi": ["-flags", "+bitexact"]}


def decode(path, count=None, grey=False):
    """Yields the first `count` frames of a file, or all, as BGR or grey."""
    probe = ["ffprobe", "-v", "error", "-select_streams", "v", "-show_streams", "-of", "json", path]
    stream = json.loads(subprocess.check_output(probe))["streams"][0]
    shape = (stream["height"], stream["width"]) + (() if grey else (3,))

    command = ["ffmpeg", "-nostdin", "-v", "fatal", *DECODER_FLAGS.get(path.name, []), "-i", path]
    command += ["-an", "-fps_mode", "passthrough"] + (["-frames:v", str(count)] if count else [])
    command += ["-f", "rawvideo", "-pix_fmt", "gray" if grey else "bgr24", "-"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as ffmpeg:
        while data := ffmpeg.stdout.read(np.prod(shape)):
            yield np.frombuffer(data, np.uint8).reshape(shape)
    assert ffmpeg.returncode == 0, f"ffmpeg could not decode {path}"


def vtest(count=None):
    """People who cross a square, 768x576, 795 frames."""
    return decode(CLIPS / "vtest.avi", count)


def megamind(count=None):
    """Cartoon faces, 720x528, 270 frames."""
    return decode(CLIPS / "Megamind.avi", count)

"""examples/gated_model.py, with a model that tells bright things from dark ones."""

import importlib.util
import os
import re
import subprocess
import sys

import pytest

import recordings
from paths import BUILD, ROOT
from pipelines import has_gpu

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="PyTorch is missing")

MAKE_MODEL = """
import torch

def judge(crop):
    return torch.stack([0.8 - crop.mean(), crop.mean() - 0.8])

torch.jit.trace(judge, torch.zeros(1, 3, 224, 224), check_trace=False).save("model.pt")
"""
READ_MASK_ON_GPU = """
import ctypes, gated_model
from gated_model import Gst

Gst.init(None)
pipeline = Gst.parse_launch(
    "videotestsrc num-buffers=1 ! video/x-raw,format=RGBx,width=32,height=16 "
    "! cudabgfg backend=cuda ! appsink name=out"
)
pipeline.set_state(Gst.State.PLAYING)
frame = pipeline.get_by_name("out").emit("try-pull-sample", 100 * Gst.SECOND).get_buffer()
mask = frame.get_custom_meta("GstCudaVisionMaskMeta").get_structure().get_value("mask")
cuda = ctypes.CDLL("libcuda.so.1")
cuda.cuCtxCreate_v2(ctypes.byref(ctypes.c_void_p()), 0, 0)
for on_gpu in True, False:
    with gated_model.mapped(mask, (16, 32), (32, 1), on_gpu) as array:
        (interface,) = vars(array).values()
        address, kind = ctypes.c_uint64(interface["data"][0]), ctypes.c_uint()
        memory_type, device = 2, 2
        cuda.cuPointerGetAttribute(ctypes.byref(kind), memory_type, address)
        print(*vars(array), kind.value == device)
pipeline.set_state(Gst.State.NULL)
"""


def test_the_model_sees_only_the_foreground_of_gated_frames(tmp_path):
    subprocess.run([sys.executable, "-c", MAKE_MODEL], cwd=tmp_path, check=True)
    video = recordings.write(tmp_path / "in.mp4", 12, [range(55, 65)], recordings.H264)
    # Without the frames' numbers, which are motion too.
    subprocess.run(
        f"ffmpeg -v error -i {video} -vf crop=128:80:0:16 -qp 0 {tmp_path}/plain.mp4".split(),
        check=True,
    )
    command = [ROOT / "examples/gated_model.py", tmp_path / "plain.mp4", tmp_path / "model.pt"]

    done = subprocess.run([sys.executable, *command], capture_output=True, text=True, timeout=300)

    assert done.returncode == 0, done.stderr
    lines = re.findall(r"(\S+) s: (.*)", done.stdout)
    assert [time for time, _ in lines] == [f"{n / 10:.2f}" for n in range(57, 84)]
    assert [found for _, found in lines] == [
        f"class 1 in 24x40 at {n * 11 % 104},24" if n < 65 else "nothing" for n in range(57, 84)
    ]


def test_the_mask_is_mapped_where_it_lies_on_the_gpu():
    environment = os.environ.copy()
    if not has_gpu():
        if not (BUILD / "tests/emulator/libcuda.so.1").exists():
            pytest.skip("there is no GPU, and the emulated one is not built")
        environment["LD_LIBRARY_PATH"] = str(BUILD / "tests/emulator")
        environment["GST_REGISTRY"] = str(BUILD / "registry-emulated.bin")

    command = [sys.executable, "-B", "-c", READ_MASK_ON_GPU]
    options = {"cwd": ROOT / "examples", "env": environment, "text": True, "timeout": 300}
    output = subprocess.check_output(command, **options)

    assert output == "__cuda_array_interface__ True\n__array_interface__ False\n"

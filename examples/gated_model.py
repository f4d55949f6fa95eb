#!/usr/bin/python3
"""Runs a PyTorch model on what moves in a video, and only while a motion event is open.

MODEL is a TorchScript file that takes 1x3x224x224 RGB values from 0 to 1, and gives a score for
each class. On a GPU, the mask becomes a tensor where it lies, without a copy.
"""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace

import gi
import numpy as np
import torch

gi.require_version("Gst", "1.0")
gi.require_version("GstVideo", "1.0")
from gi.repository import Gst, GstVideo

PIPELINE = """
    filesrc name=in ! decodebin ! videoconvert ! video/x-raw,format=RGBx
    ! cudabgfg name=bgfg ! cudavisiongate ! appsink name=out sync=false max-buffers=2
"""
SIDE = 224
MAP_CUDA = int(Gst.MapFlags.FLAG_LAST) << 1


class MapInfo(ctypes.Structure):
    """GstMapInfo. PyGObject's own would copy from the address, which the host cannot read."""

    _fields_ = [
        ("memory", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("data", ctypes.c_void_p),
        ("rest", ctypes.c_void_p * 10),
    ]


libgst = ctypes.CDLL("libgstreamer-1.0.so.0")


@contextmanager
def mapped(
    buffer: Gst.Buffer, shape: tuple[int, ...], strides: tuple[int, ...], on_gpu: bool
) -> Iterator[SimpleNamespace]:
    """The buffer's own bytes, as PyTorch, CuPy or NumPy take them. They are only for reading."""
    address, info = ctypes.c_void_p(hash(buffer)), MapInfo()
    flags = int(Gst.MapFlags.READ) | (MAP_CUDA if on_gpu else 0)
    if not libgst.gst_buffer_map(address, ctypes.byref(info), flags):
        raise OSError("Cannot map a buffer")
    array = {"shape": shape, "strides": strides, "typestr": "|u1", "data": (info.data, False)}
    interface = "__cuda_array_interface__" if on_gpu else "__array_interface__"
    try:
        yield SimpleNamespace(**{interface: array | {"version": 3}})
    finally:
        libgst.gst_buffer_unmap(address, ctypes.byref(info))


def find_foreground(frame: Gst.Buffer, on_gpu: bool) -> tuple[slice, slice] | None:
    """The rows and columns that hold all of it."""
    meta = frame.get_custom_meta("GstCudaVisionMaskMeta").get_structure()
    buffer, width, height, stride = map(meta.get_value, ("mask", "width", "height", "stride"))
    # cudabgfg has finished with the mask, and tolist() waits until PyTorch has too.
    with mapped(buffer, (height, width), (stride, 1), on_gpu) as array:
        mask = (
            torch.as_tensor(array, device="cuda") if on_gpu else torch.as_tensor(np.asarray(array))
        )
        rows, columns = ((mask == 255).any(axis).nonzero().flatten().tolist() for axis in (1, 0))
    return (slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)) if rows else None


def classify(model: torch.nn.Module, sample: Gst.Sample, device: str, mask_on_gpu: bool) -> str:
    frame, info = sample.get_buffer(), GstVideo.VideoInfo.new_from_caps(sample.get_caps())
    box = find_foreground(frame, mask_on_gpu)
    if not box:
        return "nothing"
    with mapped(frame, (info.height, info.width, 3), (info.stride[0], 4, 1), False) as array:
        crop = torch.as_tensor(np.asarray(array)[box]).to(device).permute(2, 0, 1)[None] / 255
    scores = model(torch.nn.functional.interpolate(crop, (SIDE, SIDE), mode="bilinear"))
    rows, columns = box
    size = f"{columns.stop - columns.start}x{rows.stop - rows.start}"
    return f"class {int(scores.argmax())} in {size} at {columns.start},{rows.start}"


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(f"Usage: {sys.argv[0]} VIDEO MODEL")
    device = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        model = torch.jit.load(sys.argv[2], map_location=device).eval()
    except (ValueError, RuntimeError) as error:
        sys.exit(f"{sys.argv[2]} is no TorchScript model: {error}")
    torch.set_grad_enabled(False)

    Gst.init(None)
    pipeline = Gst.parse_launch(PIPELINE)
    source, bgfg, sink = map(pipeline.get_by_name, ("in", "bgfg", "out"))
    source.props.location = sys.argv[1]
    pipeline.set_state(Gst.State.PLAYING)
    try:
        while not (failure := pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR)):
            if sample := sink.emit("try-pull-sample", Gst.SECOND // 10):
                on_gpu = device == bgfg.props.active_backend.value_nick == "cuda"
                time = sample.get_segment().to_stream_time(Gst.Format.TIME, sample.get_buffer().pts)
                print(f"{time / Gst.SECOND:.2f} s: {classify(model, sample, device, on_gpu)}")
            elif sink.props.eos and pipeline.get_state(0).state == Gst.State.PLAYING:
                return
        sys.exit(failure.parse_error()[0].message)
    finally:
        pipeline.set_state(Gst.State.NULL)


if __name__ == "__main__":
    main()

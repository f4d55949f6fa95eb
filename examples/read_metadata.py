#!/usr/bin/python3
"""Prints the mask and the boxes of each frame of a video file, read as NumPy arrays."""

import sys
import warnings

import gi
import numpy as np
from numpy.typing import NDArray

gi.require_version("Gst", "1.0")
from gi.repository import Gst

# A GstValueArray can be read only as a GObject.ValueArray, which is deprecated.
warnings.filterwarnings("ignore", "GObject.ValueArray")


def read_mask(frame: Gst.Buffer) -> NDArray[np.uint8]:
    """0 is background, 255 foreground and 127 shadow. Reading downloads it from the GPU."""
    meta = frame.get_custom_meta("GstCudaVisionMaskMeta").get_structure()
    mask, width, height, stride = map(meta.get_value, ("mask", "width", "height", "stride"))
    data = mask.extract_dup(0, mask.get_size())
    return np.ndarray((height, width), np.uint8, data, strides=(stride, 1))


def read_objects(frame: Gst.Buffer) -> list[Gst.Structure]:
    meta = frame.get_custom_meta("GstCudaVisionObjectsMeta").get_structure()
    _, objects = meta.get_array("objects")
    return [objects.get_nth(i).copy() for i in range(objects.n_values)]


def print_frame(_sink: Gst.Element, frame: Gst.Buffer, _pad: Gst.Pad) -> None:
    foreground = np.count_nonzero(read_mask(frame) == 255)
    print(f"{frame.pts / Gst.SECOND:.2f} s: {foreground} foreground pixels")
    for found in read_objects(frame):
        x, y, width, height = map(found.get_value, ("x", "y", "width", "height"))
        label, track = found.get_value("label"), found.get_value("track-id")
        print(f"  {label} {track}: {width}x{height} at {x},{y}")


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(f"Usage: {sys.argv[0]} VIDEO")
    Gst.init(None)
    pipeline = Gst.parse_launch(
        "filesrc name=in ! decodebin ! videoconvert ! cudabgfg ! cudahaardetect "
        "! fakesink name=out signal-handoffs=true"
    )
    pipeline.get_by_name("in").props.location = sys.argv[1]
    pipeline.get_by_name("out").connect("handoff", print_frame)
    pipeline.set_state(Gst.State.PLAYING)
    end = pipeline.get_bus().timed_pop_filtered(
        Gst.CLOCK_TIME_NONE, Gst.MessageType.EOS | Gst.MessageType.ERROR
    )
    pipeline.set_state(Gst.State.NULL)
    if end.type == Gst.MessageType.ERROR:
        sys.exit(end.parse_error()[0].message)


if __name__ == "__main__":
    main()

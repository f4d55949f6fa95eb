"""Pushes NumPy frames through the elements with plain PyGObject, as an application would.

with Pipeline("cudabgfg name=bgfg") as pipeline:
    for frame in clips.vtest(10):
        mask = pipeline.push(frame).mask
"""

import functools
import os

import gi
import numpy as np

gi.require_version("Gst", "1.0")
gi.require_version("GstVideo", "1.0")
from gi.repository import Gst, GstVideo

Gst.init(None)

MASK_META = "GstCudaVisionMaskMeta"
OBJECTS_META = "GstCudaVisionObjectsMeta"
FORMAT_BY_CHANNELS = {1: "GRAY8", 3: "BGR", 4: "BGRx"}
POLL = 20 * Gst.MSECOND
PATIENCE = 300 * Gst.SECOND


class PipelineError(Exception):
    """An error message from the bus."""


@functools.cache
def has_gpu():
    probe = Gst.parse_launch("cudabgfg backend=cuda")
    started = probe.set_state(Gst.State.PAUSED) != Gst.StateChangeReturn.FAILURE
    probe.set_state(Gst.State.NULL)
    return started


def automatic_backend():
    """The back end that backend=auto has to choose."""
    return "cuda" if os.environ.get("CUDAVISION_REQUIRE_GPU") == "1" or has_gpu() else "cpu"


def fields(structure):
    """A Gst.Structure as a dict, with its arrays and lists as lists."""
    result = {}
    for name in map(structure.nth_field_name, range(structure.n_fields())):
        kind = structure.get_field_type(name).name
        if kind in ("GstValueArray", "GstValueList"):
            getter = structure.get_array if kind == "GstValueArray" else structure.get_list
            _, values = getter(name)
            items = map(values.get_nth, range(values.n_values))
            result[name] = [fields(v) if isinstance(v, Gst.Structure) else v for v in items]
        else:
            result[name] = structure.get_value(name)
    return result


def read_plane(buffer, shape, stride, offset=0):
    data = np.frombuffer(buffer.extract_dup(0, buffer.get_size()), np.uint8)
    strides = (stride, shape[2], 1) if len(shape) == 3 else (stride, 1)
    return np.ndarray(shape, np.uint8, data, offset, strides).copy()


def new_buffer(frame, video_format, padding):
    """Rows are as long as GStreamer makes them, plus `padding` bytes of 0xA5."""
    height, width = frame.shape[:2]
    rows = frame.reshape(height, -1)
    stride = (rows.shape[1] + 3) // 4 * 4 + padding
    padded = np.pad(rows, ((0, 0), (0, stride - rows.shape[1])), constant_values=0xA5)
    buffer = Gst.Buffer.new_wrapped(padded.tobytes())
    if padding:
        pixels = GstVideo.video_format_from_string(video_format)
        GstVideo.buffer_add_video_meta_full(
            buffer, 0, pixels, width, height, 1, [0, 0, 0, 0], [stride, 0, 0, 0]
        )
    return buffer


class Result:
    """A frame that left a pipeline. What it lacks reads as None."""

    def __init__(self, sample):
        self.buffer = sample.get_buffer()
        self.caps = sample.get_caps()

    def meta(self, name):
        meta = self.buffer.get_custom_meta(name)
        return fields(meta.get_structure()) if meta else None

    @property
    def picture(self):
        """The first plane, which is all of a grey or RGB frame."""
        info = GstVideo.VideoInfo.new_from_caps(self.caps)
        layout = GstVideo.buffer_get_video_meta(self.buffer) or info
        channels = info.finfo.pixel_stride[0]
        shape = (info.height, info.width) + ((channels,) if channels > 1 else ())
        return read_plane(self.buffer, shape, layout.stride[0], layout.offset[0])

    @property
    def mask(self):
        meta = self.meta(MASK_META)
        return meta and read_plane(meta["mask"], (meta["height"], meta["width"]), meta["stride"])

    @property
    def objects(self):
        meta = self.meta(OBJECTS_META)
        return meta and meta["objects"]

    @property
    def boxes(self):
        return [(o["x"], o["y"], o["width"], o["height"]) for o in self.objects]


class Pipeline:
    """A playing gst-launch description that gives one buffer for each frame."""

    def __init__(self, description, video_format=None, padding=0, fps=25):
        self.video_format, self.padding, self.fps = video_format, padding, fps
        self.pipeline = Gst.parse_launch(
            f"appsrc name=in format=time ! {description} ! appsink name=out sync=false async=false"
        )
        self.messages = []
        self.n_frames = 0

    def __enter__(self):
        self.pipeline.set_state(Gst.State.PLAYING)
        return self

    def __exit__(self, *_):
        self.pipeline.set_state(Gst.State.NULL)

    def __getitem__(self, name):
        return self.pipeline.get_by_name(name)

    def push(self, frame):
        """Returns the Result for a grey, BGR or BGRx frame, or raises PipelineError."""
        height, width, channels = np.atleast_3d(frame).shape
        video_format = self.video_format or FORMAT_BY_CHANNELS[channels]
        caps = f"video/x-raw,format={video_format},width={width},height={height}"
        self["in"].props.caps = Gst.Caps.from_string(f"{caps},framerate={self.fps}/1")

        buffer = new_buffer(frame, video_format, self.padding)
        buffer.pts = self.n_frames * Gst.SECOND // self.fps
        buffer.duration = Gst.SECOND // self.fps
        self.n_frames += 1
        self["in"].emit("push-buffer", buffer)
        result = Result(self._pull())
        if self.n_frames == 1:
            self._check_backends()
        return result

    def finish(self):
        """Ends the stream, and collects the messages that this brings."""
        self["in"].emit("end-of-stream")
        assert self._pull() is None

    def posted(self, name):
        """The fields of each element message called `name` so far."""
        structures = (m.get_structure() for m in self.messages if m.type == Gst.MessageType.ELEMENT)
        return [fields(s) for s in structures if s.has_name(name)]

    @property
    def warnings(self):
        warnings = (m for m in self.messages if m.type == Gst.MessageType.WARNING)
        return [m.parse_warning()[0].message for m in warnings]

    def _check_backends(self):
        """Both give the same bytes, so nothing else would show a fallback to the CPU."""
        for element in self.pipeline.children:
            if element.find_property("active-backend"):
                asked = element.props.backend.value_nick
                expected = automatic_backend() if asked == "auto" else asked
                active = element.props.active_backend.value_nick
                assert active == expected, f"{element.name} ran on {active}, not on {expected}"

    def _pull(self):
        for _ in range(PATIENCE // POLL):
            sample = self["out"].emit("try-pull-sample", POLL)
            ended = self["out"].props.eos
            self._read_bus()
            if sample or ended:
                return sample
        raise TimeoutError("the pipeline gave no frame")

    def _read_bus(self):
        while message := self.pipeline.get_bus().pop():
            self.messages.append(message)
            if message.type == Gst.MessageType.ERROR:
                raise PipelineError(message.parse_error()[0].message)


def run(description, frames, **options):
    """Yields the Result for each frame. The options are those of Pipeline."""
    with Pipeline(description, **options) as pipeline:
        yield from map(pipeline.push, frames)

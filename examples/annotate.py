#!/usr/bin/python3
"""Paints the motion and faces of a video file into a silent MP4 file, and sums them up."""

import argparse
import math
import signal
import sys
import time
import warnings
from collections import Counter
from pathlib import Path

import gi

gi.require_version("Gst", "1.0")
from gi.repository import GLib, Gst

# A GstValueArray can be read only as a GObject.ValueArray, which is deprecated.
warnings.filterwarnings("ignore", "GObject.ValueArray")

# videoflip turns a phone's video upright, and videoscale gives H.264 the even size it needs.
PIPELINE = """
    uridecodebin name=in caps=video/x-raw(ANY) expose-all-streams=false
    ! videoconvert ! videoflip video-direction=auto ! deinterlace fields=top
    ! videoscale add-borders=false
    ! capsfilter name=size caps=video/x-raw,format=I420,width=[2,8192,2],height=[2,8192,2] ! queue
    ! cudabgfg name=first ! cudahaardetect hold-time=0.2
    ! cudavisionoverlay name=last drop-mask=true ! queue
    ! x264enc speed-preset=veryfast pass=qual ! mp4mux ! filesink name=out
"""
ASSUMED_RATE = 25  # frames a second, as the elements assume
PATIENCE = 30  # seconds; GStreamer 1.22 never ends some files, such as animated GIFs


def keep_size(pad: Gst.Pad, _info: Gst.PadProbeInfo) -> Gst.PadProbeReturn:
    """An MP4 file has one size, so later frames are scaled to the first one's."""
    width, height = map(pad.get_current_caps().get_structure(0).get_value, ("width", "height"))
    caps = f"video/x-raw,format=I420,width={width},height={height}"
    pad.get_parent().props.caps = Gst.Caps.from_string(caps)
    return Gst.PadProbeReturn.REMOVE


class Job:
    def __init__(self, video: Path, output: Path) -> None:
        self.pipeline = Gst.parse_launch(PIPELINE)
        self.first, self.last = map(self.pipeline.get_by_name, ("first", "last"))
        self.frames = self.events = self.next_pts = 0
        self.frames_with: Counter[str] = Counter()
        self.entered, self.seconds_in_elements = time.perf_counter(), 0.0
        self.backend = self.backend_note = self.missing = ""

        self.pipeline.get_by_name("in").props.uri = video.resolve().as_uri()
        self.pipeline.get_by_name("out").set_uri(output.resolve().as_uri())
        size = self.pipeline.get_by_name("size")
        size.get_static_pad("src").add_probe(Gst.PadProbeType.BUFFER, keep_size)
        size.get_static_pad("src").add_probe(Gst.PadProbeType.BUFFER, self.stamp)
        self.first.get_static_pad("sink").add_probe(Gst.PadProbeType.BUFFER, self.on_enter)
        self.last.get_static_pad("src").add_probe(Gst.PadProbeType.BUFFER, self.on_leave)

    def stamp(self, pad: Gst.Pad, info: Gst.PadProbeInfo) -> Gst.PadProbeReturn:
        """An MP4 file needs the times that MJPEG streams and single pictures lack."""
        frame = info.get_buffer()
        if frame.pts == Gst.CLOCK_TIME_NONE:
            frame.pts = self.next_pts
        if frame.duration == Gst.CLOCK_TIME_NONE:
            _, frames, seconds = pad.get_current_caps().get_structure(0).get_fraction("framerate")
            frame.duration = (
                Gst.SECOND * seconds // frames if frames else Gst.SECOND // ASSUMED_RATE
            )
        self.next_pts = frame.pts + frame.duration
        return Gst.PadProbeReturn.OK

    def on_enter(self, _pad: Gst.Pad, _info: Gst.PadProbeInfo) -> Gst.PadProbeReturn:
        self.entered = time.perf_counter()
        return Gst.PadProbeReturn.OK

    def on_leave(self, _pad: Gst.Pad, info: Gst.PadProbeInfo) -> Gst.PadProbeReturn:
        self.seconds_in_elements += time.perf_counter() - self.entered
        self.backend = self.first.props.active_backend.value_nick
        self.frames += 1
        meta = info.get_buffer().get_custom_meta("GstCudaVisionObjectsMeta").get_structure()
        _, found = meta.get_array("objects")
        self.frames_with.update(
            {found.get_nth(i).get_value("label") for i in range(found.n_values)}
        )
        return Gst.PadProbeReturn.OK

    def end_early(self, *_: object) -> None:
        """Ends the stream properly, so that the file is playable."""
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        self.first.get_static_pad("sink").send_event(Gst.Event.new_eos())

    def show_progress(self) -> None:
        _, position = self.first.query_position(Gst.Format.TIME)
        _, duration = self.first.query_duration(Gst.Format.TIME)
        share = f" ({min(position / duration, 1):.0%})" if position >= 0 and duration > 0 else ""
        print(f"  frame {self.frames}{share}", end="\r" if sys.stdout.isatty() else "\n")

    def note(self, message: Gst.Message) -> None:
        if message.type == Gst.MessageType.INFO and message.src == self.first:
            self.backend_note = f" ({message.parse_info()[0].message})"
        elif message.has_name("missing-plugin"):
            self.missing += f" It has no {message.get_structure().get_value('name')}."
        elif message.has_name("motion"):
            self.events += message.get_structure().has_field("motion_begin")

    def run(self) -> str | None:
        """Returns what went wrong, if anything."""
        bus = self.pipeline.get_bus()
        self.pipeline.set_state(Gst.State.PLAYING)
        period = 0.2 if sys.stdout.isatty() else 2.0
        shown = 0.0
        try:
            while True:
                if self.frames and time.monotonic() > shown + period:
                    shown = time.monotonic()
                    self.show_progress()
                if time.perf_counter() > self.entered + PATIENCE:
                    print(f"  No frame has come for {PATIENCE} s, so the result ends here.")
                    self.entered = math.inf
                    self.end_early()
                if not (message := bus.timed_pop(100 * Gst.MSECOND)):
                    continue
                if message.type == Gst.MessageType.EOS:
                    return None if self.frames else "It holds no video frames."
                if message.type == Gst.MessageType.ERROR:
                    return self.explain(message)
                self.note(message)
        finally:
            self.pipeline.set_state(Gst.State.NULL)

    def explain(self, message: Gst.Message) -> str:
        reason: str = message.parse_error()[0].message
        if not self.frames and message.src.has_as_ancestor(self.pipeline.get_by_name("in")):
            return f"Found no video in it that GStreamer can decode.{self.missing}"
        return reason

    def print_summary(self, seconds: float) -> None:
        each = 1000 * self.seconds_in_elements / self.frames
        print(f"  Back end: {self.backend}{self.backend_note}")
        print(f"  Motion:   in {self.frames_with['motion']} of {self.frames} frames", end="")
        print(f", {self.events} event{'s' * (self.events != 1)}")
        print(f"  Faces:    in {self.frames_with['face']} of {self.frames} frames")
        print(f"  Speed:    {each:.2f} ms a frame to analyse and paint", end="")
        print(f"; {self.frames / seconds:.0f} frames/s with decoding and encoding")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path)
    parser.add_argument("output", type=Path, help="a file that does not exist yet")
    arguments = parser.parse_args()
    if arguments.output.exists():
        parser.error(f"{arguments.output} exists")

    Gst.init(None)
    try:
        job = Job(arguments.video, arguments.output)
    except GLib.Error as error:
        sys.exit(f"A GStreamer plugin is missing: {error.message}")
    signal.signal(signal.SIGINT, job.end_early)
    start = time.perf_counter()
    if problem := job.run():
        arguments.output.unlink(missing_ok=True)
        sys.exit(f"Cannot process {arguments.video}: {problem}")
    job.print_summary(time.perf_counter() - start)


if __name__ == "__main__":
    main()

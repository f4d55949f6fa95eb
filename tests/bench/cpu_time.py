#!/usr/bin/python3
"""CPU time of the CPU back end and of OpenCV, which take turns on each 1080p frame.

Unlike wall time, that compares them on a machine that has other work too.
"""

import argparse
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import gi
import numpy as np
import peers
from cases import CASCADES, FACE_MODEL, SIZES, WORKS
from frames import decode, to_nv12

gi.require_version("Gst", "1.0")
from gi.repository import Gst

WIDTH, HEIGHT = SIZES["1080p"]
# The adaptive method has no equal in OpenCV, and stands beside its KNN.
MODELS = {**peers.MODELS, "adaptive": peers.MODELS["knn-model"]}
NAMES = [*MODELS, *CASCADES, "yunet-plain"]
# Detectors learn nothing, so they need not see every frame.
DETECTOR_STEP = 20


@contextmanager
def open_element(description: str) -> Iterator[Gst.Pad]:
    pipeline = Gst.parse_launch(f"{description} name=element ! fakesink async=false sync=false")
    pipeline.set_state(Gst.State.PLAYING)
    pad = pipeline.get_by_name("element").get_static_pad("sink")
    segment = Gst.Segment()
    segment.init(Gst.Format.TIME)
    caps = f"video/x-raw,format=NV12,width={WIDTH},height={HEIGHT},framerate=25/1"
    pad.send_event(Gst.Event.new_stream_start("bench"))
    pad.send_event(Gst.Event.new_caps(Gst.Caps.from_string(f"{caps},colorimetry=bt601")))
    pad.send_event(Gst.Event.new_segment(segment))
    yield pad
    pipeline.set_state(Gst.State.NULL)


def open_peer(name: str) -> Callable[[np.ndarray], object]:
    if name in MODELS:
        model, mask = MODELS[name](), np.zeros((HEIGHT, WIDTH), np.uint8)
        return lambda picture: model.apply(picture, mask)
    if name in CASCADES:
        cascade = cv2.CascadeClassifier(str(WORKS[name].cascade))
        return lambda luma: cascade.detectMultiScale(luma, 1.2, 4)
    return cv2.FaceDetectorYN.create(str(FACE_MODEL), "", (WIDTH, HEIGHT), 0.6).detect


def compare(name: str, n_threads: int) -> np.ndarray:
    """The mean milliseconds of the element, and of OpenCV."""
    work, peer = WORKS[name], open_peer(name)
    clip, skip, count = work.footage
    step = 1 if name in MODELS else DETECTOR_STEP
    seconds = []
    with open_element(f"{work.pipeline} backend=cpu n-threads={n_threads}") as pad:
        for index, frame in zip(range(count), decode(clip)):
            if index % step:
                continue
            data = to_nv12(cv2.resize(frame, (WIDTH, HEIGHT)))
            nv12 = np.frombuffer(data, np.uint8).reshape(-1, WIDTH)
            picture = nv12[:HEIGHT] if work.cascade else cv2.cvtColor(nv12, cv2.COLOR_YUV2BGR_NV12)
            buffer = Gst.Buffer.new_wrapped(data)
            start = time.process_time()
            if pad.chain(buffer) != Gst.FlowReturn.OK:
                raise SystemExit(f"{work.pipeline} failed; GST_DEBUG=2 shows why")
            middle = time.process_time()
            peer(picture)
            if index >= skip:
                seconds.append((middle - start, time.process_time() - middle))
    return np.mean(seconds, axis=0) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(NAMES)} (all)")
    parser.add_argument("--threads", type=int, default=1, help="of both (1)")
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[2] / "build")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(NAMES):
        parser.error(f"no work is called {', '.join(sorted(unknown))}")
    os.environ["GST_PLUGIN_PATH"] = str(arguments.build / "gst")
    Gst.init(None)
    cv2.setNumThreads(arguments.threads)
    cv2.ocl.setUseOpenCL(False)

    print(f"| 1080p, CPU ms | cudavision | OpenCV {cv2.__version__} | Times as fast |")
    print("| --- | --- | --- | --- |")
    for name in arguments.names or NAMES:
        try:
            ours, theirs = compare(name, arguments.threads)
            cells = f"{ours:.1f} | {theirs:.1f} | {theirs / ours:.1f}"
        except (cv2.error, AttributeError) as error:
            cells = f"| | cv2 cannot run it: {str(error).splitlines()[0]}"
        print(f"| {WORKS[name].title} | {cells} |", flush=True)


if __name__ == "__main__":
    main()

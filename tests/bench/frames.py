"""The benchmark's input: OpenCV's sample clips, enlarged, as raw NV12 and as H.264."""

import os
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

CLIPS = Path(os.environ.get("CUDAVISION_CLIPS", "/usr/share/doc/opencv-doc/examples/data"))
CLIP_LENGTHS = {"vtest": 400, "Megamind": 270}


@dataclass(frozen=True)
class Frames:
    """Frames 0 to count - 1 of a clip that repeats, of which the first `skip` are not timed."""

    clip: str
    width: int
    height: int
    skip: int
    count: int

    def file(self, folder: Path) -> Path:
        """The whole clip as NV12, which is written if the folder does not have it yet."""
        path = folder / f"{self.clip}-{self.width}x{self.height}.nv12"
        if not path.exists():
            part = path.with_suffix(".part")
            with part.open("wb") as out:
                for frame in decode(self.clip):
                    out.write(to_nv12(cv2.resize(frame, (self.width, self.height))))
            part.rename(path)
        return path

    def read(self, folder: Path) -> list[np.ndarray]:
        samples = np.memmap(self.file(folder), np.uint8, "r")
        clip = samples.reshape(-1, self.height * 3 // 2, self.width)
        return [clip[index % len(clip)] for index in range(self.count)]

    def h264(self, folder: Path) -> Path:
        path = folder / f"{self.clip}-{self.height}p.mp4"
        if not path.exists():
            raw = ["-f", "rawvideo", "-pix_fmt", "nv12", "-s", f"{self.width}x{self.height}"]
            codec = ["-c:v", "libx264", "-crf", "26", "-pix_fmt", "yuv420p"]
            command = ["ffmpeg", "-v", "error", *raw, "-i", str(self.file(folder)), *codec]
            subprocess.run([*command, str(path)], check=True)
        return path


def decode(clip: str) -> Iterator[np.ndarray]:
    # The fast decoder's rounding differs from one processor to another.
    os.environ["OPENCV_FFMPEG_CAPTURE_OPTIONS"] = "flags;+bitexact"
    path = CLIPS / f"{clip}.avi"
    video = cv2.VideoCapture(str(path))
    for _ in range(CLIP_LENGTHS[clip]):
        found, frame = video.read()
        if not found:
            raise SystemExit(f"Cannot read {path}: install opencv-doc, or set CUDAVISION_CLIPS")
        yield frame


def to_nv12(bgr: np.ndarray) -> bytes:
    planar = cv2.cvtColor(bgr, cv2.COLOR_BGR2YUV_I420)
    luma, chroma = np.split(planar, [len(bgr)])
    return luma.tobytes() + chroma.reshape(2, -1).T.tobytes()

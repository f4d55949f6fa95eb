"""What the benchmark measures. A case is named GROUP/WORK/SIZE."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from frames import Frames

Result = dict[str, Any]

OPENCV_DATA = Path(os.environ.get("CUDAVISION_OPENCV_DATA", "/usr/share/opencv4"))
DATA_HOME = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
FETCHED_MODEL = DATA_HOME / "cudavision/models/face_detection_yunet_2023mar.onnx"
FACE_MODEL = Path(os.environ.get("CUDAVISION_FACE_MODEL", FETCHED_MODEL))
SIZES = {"1080p": (1920, 1080), "528p": (720, 528), "4K": (3840, 2160)}
OTHER_SIZES = [size for size in SIZES if size != "1080p"]

MODEL_ONLY = "morphology-radius=0 min-area=0 max-regions=0 scene-change-threshold=0"
SCAN = "scale-factor=1.2 min-neighbors=4 min-size-width=0 min-size-height=0"

# Clip, frames skipped and frames pushed. The first frame allocates and loads the kernels.
SETTLED = ("vtest", 200, 400)
PEOPLE = ("vtest", 1, 101)
FACES = ("Megamind", 1, 271)


@dataclass(frozen=True)
class Work:
    title: str
    pipeline: str
    footage: tuple[str, int, int]
    cascade: Path | None = None
    needs: str = "identity"  # elements that a machine may be unable to start

    def frames(self, size: str) -> Frames:
        clip, skip, count = self.footage
        return Frames(clip, *SIZES[size], skip, count)


def model(title: str, settings: str) -> Work:
    return Work(title, f"cudabgfg {settings}", SETTLED)


def scan(name: str, footage: tuple[str, int, int]) -> Work:
    path = OPENCV_DATA / "haarcascades" / f"haarcascade_{name}.xml"
    pipeline = f'cudahaardetect profile="{path}" {SCAN}'
    return Work(f"{name}, {footage[0]}", pipeline, footage, path)


def network(title: str, settings: str) -> Work:
    detector = f'cudafacedetect model="{FACE_MODEL}"'
    return Work(f"{title}, Megamind", f"{detector} {settings}", FACES, needs=detector)


WORKS = {
    "knn-model": model("KNN, no clean-up or regions", f"method=knn {MODEL_ONLY}"),
    "knn": model("KNN, defaults", "method=knn"),
    "fgd": model("FGD, defaults", "method=fgd"),
    "mog2-model": model("MOG2, no clean-up or regions", f"method=mog2 {MODEL_ONLY}"),
    "mog2": model("MOG2, defaults", "method=mog2"),
    "adaptive": model("Adaptive, defaults", "method=adaptive"),
    "objects": model("Adaptive, trigger=objects", "method=adaptive trigger=objects"),
    "default-faces": scan("frontalface_default", FACES),
    "alt-faces": scan("frontalface_alt", FACES),
    "default-people": scan("frontalface_default", PEOPLE),
    "yunet": network("YuNet, defaults", ""),
    "yunet-plain": network("YuNet, no large faces", "large-faces=false"),
    "track": Work("Tracking of KNN's regions", "cudabgfg ! cudavisiontrack", SETTLED),
    "overlay": Work("Overlay of KNN's mask and boxes", "cudabgfg ! cudavisionoverlay", SETTLED),
    "overlay-blur": Work(
        "Blur of KNN's boxes", "cudabgfg ! cudavisionoverlay redact=blur show-mask=false", SETTLED
    ),
    "overlay-tracks": Work(
        "Overlay of labels, trails and a line",
        'cudabgfg ! cudavisiontrack lines="0.5,0 0.5,1" '
        "! cudavisionoverlay show-labels=true show-trails=true",
        SETTLED,
    ),
}


@dataclass(frozen=True)
class Case:
    """A run of the `measure` program, if the elements in `needs` work on this machine."""

    name: str
    pipeline: str
    frames: Frames
    needs: str
    options: tuple[str, ...] = ()


GPU = "cudaupload ! cudabgfg backend=cuda"


def on_gpu(name: str, size: str) -> Case:
    work = WORKS[name]
    return Case(f"cuda/{name}/{size}", work.pipeline, work.frames(size), f"{GPU} ! {work.needs}")


def from_system_memory(memory: str) -> Case:
    work = WORKS["knn"]
    options = ("--memory", memory)
    return Case(f"{memory}/knn/1080p", work.pipeline, work.frames("1080p"), GPU, options)


def on_cpu(group: str, name: str, pipeline: str, element: str) -> Case:
    frames = WORKS[name].frames("1080p")
    needs = f"videoconvert ! {element} ! {WORKS[name].needs}"
    return Case(f"{group}/{name}/1080p", pipeline, frames, needs, ("--memory", "pageable"))


def facedetect(name: str) -> Case:
    pipeline = f'videoconvert ! facedetect profile="{WORKS[name].cascade}" {SCAN} display=false'
    return on_cpu("facedetect", name, pipeline, "facedetect")


def crowd(label: str, count: int) -> Case:
    options = ("--memory", "pageable", "--crowd", str(count), "--label", label)
    frames = Frames("vtest", *SIZES["1080p"], 60, 160)
    return Case(f"crowd/{count}-{label}/1080p", TRACKER, frames, TRACKER, options)


TRACKER = "cudavisiontrack lines=0.5,0\\ 0.5,1"
SCALED = ["knn-model", "knn", "fgd", "default-faces", "alt-faces", "yunet"]
CASCADES = [name for name, work in WORKS.items() if work.cascade]

ELEMENT_CASES = [
    *(on_gpu(name, "1080p") for name in WORKS),
    from_system_memory("pool"),
    from_system_memory("pageable"),
    *(on_gpu(name, size) for size in OTHER_SIZES for name in SCALED),
    *(
        on_cpu("cpu", name, f"{work.pipeline} backend=cpu", "cudabgfg backend=cpu")
        for name, work in WORKS.items()
        if name not in ("mog2", "track") and not name.startswith("overlay")
    ),
    *(facedetect(name) for name in CASCADES),
    crowd("motion", 50),
    *(crowd("person", count) for count in (50, 1000, 10_000)),
]

FOLLOWER = f'cudahaardetect profile="{WORKS["default-faces"].cascade}" search=motion'

SOAK_FRAMES = Frames("Megamind", 360, 264, 0, 200_000)
SOAK_ELEMENTS = [
    *(f"cudabgfg method={method}" for method in ("fgd", "mog2", "adaptive")),
    "cudabgfg method=knn trigger=objects zones=0,0\\ 1,0\\ 1,1\\ 0,1",
    f"{FOLLOWER} hold-time=0.2",
    f"{TRACKER} zones=0,0\\ 0.5,0\\ 0,1",
    "cudavisionoverlay redact=blur labels=face",
    "cudavisionjson",
]
SOAK = Case(
    "soak/all/264p",
    " ! queue max-size-buffers=8 ! ".join(SOAK_ELEMENTS),
    SOAK_FRAMES,
    GPU,
    ("--soak",),
)

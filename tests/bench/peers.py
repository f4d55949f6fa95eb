"""Peers on the same frames: timed here where it can be, and else from a stated baseline."""

import importlib.util
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from cases import CASCADES, FACE_MODEL, WORKS, Result
from frames import Frames

TITLES = {
    "cuda": "cudavision",
    "cpu": "cudavision, CPU",
    "opencv-cuda": "OpenCV CUDA",
    "opencv-opencl": "OpenCV OpenCL",
    "opencv-cpu": "OpenCV CPU",
    "facedetect": "facedetect",
    "cudnn": "PyTorch with cuDNN",
}

BASELINE = "H100 80GB HBM3, driver 580, 16 Xeon cores; OpenCV 4.6 to 5.0"
# Median milliseconds at 1080p. The CUDA modules are in no distribution's cv2.
STATED_MS = {
    "opencv-cuda/fgd": 6.19,
    "opencv-cuda/mog2-model": 0.086,
    "opencv-cuda/default-faces": 6.31,
    "opencv-cuda/alt-faces": 8.30,
    "opencv-cuda/default-people": 6.37,
    "opencv-opencl/knn-model": 0.136,
    "opencv-opencl/default-faces": 29.8,
    "opencv-opencl/alt-faces": 32.1,
    "opencv-cpu/knn-model": 5.08,
    "opencv-cpu/default-faces": 35.4,
    "opencv-cpu/alt-faces": 50.4,
    "opencv-cpu/default-people": 62,
}
STATED = {f"{name}/1080p": {"stated": BASELINE, "median_ms": ms} for name, ms in STATED_MS.items()}

MODELS = {
    "knn-model": cv2.createBackgroundSubtractorKNN,
    "mog2-model": cv2.createBackgroundSubtractorMOG2,
}
NAMES = [
    f"{peer}/{work}/1080p"
    for peer in ("opencv-opencl", "opencv-cpu")
    for work in [*MODELS, *CASCADES]
] + ["opencv-cpu/yunet-plain/1080p", "cudnn/yunet-plain/1080p"]


def time_each(step: Callable[[Any], object], pictures: Iterable[Any], skip: int) -> Result:
    milliseconds = []
    cv2.ocl.finish()
    for picture in pictures:
        start = time.perf_counter()
        step(picture)
        cv2.ocl.finish()
        milliseconds.append((time.perf_counter() - start) * 1000)
    return summarise(milliseconds[skip:])


def summarise(timed: list[float]) -> Result:
    return {
        "frames": len(timed),
        "mean_ms": np.mean(timed),
        "median_ms": np.median(timed),
        "p99_ms": np.percentile(timed, 99),
    }


def measure_cudnn(frames: Frames) -> Result:
    if not all(map(importlib.util.find_spec, ("torch", "onnx"))):
        return {"skipped": "Python lacks torch or onnx"}
    import cudnn

    if not cudnn.torch.cuda.is_available():
        return {"skipped": "PyTorch finds no GPU"}
    milliseconds = cudnn.time_network(FACE_MODEL, frames.width, frames.height, frames.count)
    return summarise(milliseconds[frames.skip :])


def measure_face_detector_yn(frames: Frames, folder: Path) -> Result:
    if tuple(map(int, cv2.__version__.split(".")[:2])) < (4, 8):
        return {"skipped": f"cv2 {cv2.__version__} cannot run this model"}
    cv2.ocl.setUseOpenCL(False)
    detector = cv2.FaceDetectorYN.create(str(FACE_MODEL), "", (frames.width, frames.height), 0.6)
    pictures = (cv2.cvtColor(nv12, cv2.COLOR_YUV2BGR_NV12) for nv12 in frames.read(folder))
    return time_each(detector.detect, pictures, frames.skip)


def measure(name: str, folder: Path) -> Result:
    """Colour conversion and upload are done beforehand, and are not timed."""
    peer, work_name, size = name.split("/")
    work = WORKS[work_name]
    frames = work.frames(size)
    if work_name == "yunet-plain":
        if not FACE_MODEL.exists():
            return {"skipped": f"{FACE_MODEL} is missing; run cudavision get-model"}
        return (
            measure_cudnn(frames) if peer == "cudnn" else measure_face_detector_yn(frames, folder)
        )
    opencl = peer == "opencv-opencl"
    if opencl and not cv2.ocl.haveOpenCL():
        return {"skipped": "cv2 finds no OpenCL device"}
    if work.cascade and not hasattr(cv2, "CascadeClassifier"):
        return {"skipped": f"cv2 {cv2.__version__} has no cascades"}
    cv2.ocl.setUseOpenCL(opencl)

    def place(picture: np.ndarray) -> Any:
        return cv2.UMat(picture) if opencl else picture

    if work.cascade:
        cascade = cv2.CascadeClassifier(str(work.cascade))
        lumas = [place(np.array(nv12[: frames.height])) for nv12 in frames.read(folder)]
        return time_each(lambda luma: cascade.detectMultiScale(luma, 1.2, 4), lumas, frames.skip)

    model = MODELS[work_name]()
    mask = place(np.zeros((frames.height, frames.width), np.uint8))
    pictures = [place(cv2.cvtColor(nv12, cv2.COLOR_YUV2BGR_NV12)) for nv12 in frames.read(folder)]
    return time_each(lambda picture: model.apply(picture, mask), pictures, frames.skip)

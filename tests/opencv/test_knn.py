"""cudabgfg method=knn against OpenCV's BackgroundSubtractorKNN."""

import cv2
import numpy as np
import pytest

import clips
from pipelines import Pipeline

RAW = "cudabgfg name=bgfg morphology-radius=0 min-area=0 scene-change-threshold=0"


def grey(frame):
    return cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)


def widened(frame):
    return cv2.resize(frame, (854, 480))


def small_clip(count):
    return [cv2.resize(frame, (191, 143)) for frame in clips.vtest(count)]


def compare(pipeline, peer, frames, rate=-1):
    for number, frame in enumerate(frames):
        result = pipeline.push(frame)
        assert np.array_equal(result.mask, peer.apply(frame, learningRate=rate)), number
        assert np.array_equal(result.picture, peer.getBackgroundImage()), number


@pytest.mark.parametrize(
    ("prepare", "padding"),
    [(np.asarray, 0), (grey, 0), (widened, 22), (lambda frame: grey(widened(frame)), 5)],
    ids=["colour", "grey", "colour-854-padded", "grey-854-padded"],
)
def test_masks_and_backgrounds_equal_opencv(prepare, padding):
    cv2.setRNGSeed(0)
    with Pipeline(f"{RAW} output=background", padding=padding) as pipeline:
        compare(pipeline, cv2.createBackgroundSubtractorKNN(), map(prepare, clips.vtest(300)))


@pytest.mark.parametrize(
    ("properties", "calls", "rate"),
    [
        ("history=20 knn-threshold=150.5", {"History": 20, "Dist2Threshold": 150.5}, -1),
        ("knn-samples=3 knn-neighbors=4", {"NSamples": 3, "kNNSamples": 4}, -1),
        ("knn-samples=1 knn-neighbors=1", {"NSamples": 1, "kNNSamples": 1}, 0.05),
        ("shadow-value=60 shadow-threshold=0.3", {"ShadowValue": 60, "ShadowThreshold": 0.3}, -1),
        ("shadow-value=255", {"ShadowValue": 255}, -1),
        ("detect-shadows=false", {"DetectShadows": False}, 0.01),
        ("", {}, 0.0002),
        ("", {}, 1),
    ],
)
@pytest.mark.parametrize("seed", [12345, -1])
def test_parameters_mean_what_they_do_in_opencv(properties, calls, rate, seed):
    cv2.setRNGSeed(seed)
    peer = cv2.createBackgroundSubtractorKNN()
    for name, value in calls.items():
        getattr(peer, f"set{name}")(value)
    settings = f"output=background seed={seed} learning-rate={rate} {properties}"
    with Pipeline(f"{RAW} {settings}") as pipeline:
        compare(pipeline, peer, small_clip(60), rate)


def test_the_generator_goes_on_through_changes_of_shape_as_in_opencv():
    frames = small_clip(90)
    frames[30:60] = [frame[:99, :101].copy() for frame in frames[30:60]]
    frames[60:] = map(grey, frames[60:])
    cv2.setRNGSeed(0)
    with Pipeline(f"{RAW} output=background") as pipeline:
        compare(pipeline, cv2.createBackgroundSubtractorKNN(), frames)

"""cudabgfg method=mog2 against cv2.BackgroundSubtractorMOG2."""

import cv2
import numpy as np
import pytest

import clips
from pipelines import Pipeline

ELEMENT = "cudabgfg name=bgfg method=mog2 morphology-radius=0 min-area=0 scene-change-threshold=0"
SETTERS = {
    "history": "setHistory",
    "detect-shadows": "setDetectShadows",
    "shadow-value": "setShadowValue",
    "shadow-threshold": "setShadowThreshold",
    "mog2-mixtures": "setNMixtures",
    "mog2-threshold": "setVarThreshold",
    "mog2-match-threshold": "setVarThresholdGen",
    "mog2-background-ratio": "setBackgroundRatio",
    "mog2-initial-variance": "setVarInit",
    "mog2-min-variance": "setVarMin",
    "mog2-max-variance": "setVarMax",
    "mog2-complexity-reduction": "setComplexityReductionThreshold",
}


def people(count):
    """A busy part of the clip, of an odd size."""
    return (np.ascontiguousarray(frame[150:301, 240:443]) for frame in clips.vtest(count))


def grey(frames):
    return (cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) for frame in frames)


def compare(frames, properties=None, rate=-1, background=False):
    subtractor = cv2.createBackgroundSubtractorMOG2()
    output = "background" if background else "input"
    with Pipeline(f"{ELEMENT} learning-rate={rate} output={output}") as pipeline:
        for name, value in (properties or {}).items():
            getattr(subtractor, SETTERS[name])(value)
            pipeline["bgfg"].set_property(name, value)

        for index, frame in enumerate(frames):
            result = pipeline.push(frame)
            expected = subtractor.apply(frame, learningRate=rate)
            assert np.array_equal(result.mask, expected), f"frame {index}"
            if background:
                expected = subtractor.getBackgroundImage()
                assert np.array_equal(result.picture, expected), f"frame {index}"
        assert pipeline.n_frames > 0


def test_masks_of_the_whole_clip():
    compare(clips.vtest())


def test_grey_masks():
    compare(grey(clips.vtest(300)))


@pytest.mark.parametrize("convert", [iter, grey], ids=["colour", "grey"])
def test_background_image(convert):
    compare(convert(people(80)), background=True)


@pytest.mark.parametrize(
    "properties",
    [
        {"history": 20},
        {"detect-shadows": False},
        {"shadow-value": 60, "shadow-threshold": 0.2},
        {"mog2-mixtures": 1},
        {"mog2-mixtures": 8, "mog2-match-threshold": 1.5},
        {"mog2-threshold": 5, "mog2-background-ratio": 0.6},
        {"mog2-initial-variance": 40, "mog2-min-variance": 9, "mog2-max-variance": 20},
        {"mog2-complexity-reduction": 0},
        {"mog2-complexity-reduction": 0.7, "history": 10},
    ],
    ids=str,
)
def test_parameters(properties):
    compare(people(80), properties, background=True)


@pytest.mark.parametrize("rate", [0.001, 0.3, 1])
def test_learning_rate(rate):
    compare(people(60), rate=rate, background=True)

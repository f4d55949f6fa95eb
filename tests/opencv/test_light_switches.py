"""Scene changes and motion events of cudabgfg on real video."""

import cv2
import numpy as np
import pytest

import clips
from pipelines import Gst, Pipeline

METHODS = ["knn", "fgd", "mog2", "adaptive"]
SIZE = (256, 192)


def brighter(frame, share):
    return cv2.convertScaleAbs(frame, beta=60 * share)


def dimmer(frame, share):
    return cv2.convertScaleAbs(frame, alpha=1 - 0.4 * share)


def infrared(frame, _share):
    return cv2.cvtColor(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)


@pytest.fixture(scope="module")
def walkers():
    return [cv2.resize(frame, SIZE, interpolation=cv2.INTER_AREA) for frame in clips.vtest(250)]


@pytest.fixture(scope="module")
def empty_square(walkers):
    still = np.median(walkers[::10], axis=0)
    noise = np.random.default_rng(1).normal(0, 1.5, (70, *still.shape))
    return np.clip(still + noise, 0, 255).astype(np.uint8)


def beginnings(pipeline):
    return [m["motion_begin"] for m in pipeline.posted("motion") if "motion_begin" in m]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("fps", [3, 30])
@pytest.mark.parametrize(
    ("change", "ramp"), [(brighter, 1), (brighter, 3), (dimmer, 1), (dimmer, 3), (infrared, 1)]
)
def test_a_light_switch_is_no_motion(empty_square, method, fps, change, ramp):
    with Pipeline(f"cudabgfg method={method}", fps=fps) as pipeline:
        for number, frame in enumerate(empty_square):
            share = min((number - 44) / ramp, 1)
            mask = pipeline.push(change(frame, share) if share > 0 else frame).mask
            assert number < 44 + ramp or np.mean(mask == 255) < 0.002, number
        pipeline.finish()
    assert len(pipeline.posted("scene-change")) == 1
    assert pipeline.posted("motion") == []


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("fps", [3, 10])
@pytest.mark.parametrize("change", [brighter, infrared])
def test_walkers_are_noticed_within_two_seconds(empty_square, walkers, method, fps, change):
    with Pipeline(f"cudabgfg method={method}", fps=fps) as pipeline:
        for frame in empty_square[:45]:
            pipeline.push(frame)
        for frame in walkers[100 :: 10 // fps][: 2 * fps + 1]:
            pipeline.push(change(frame, 1))
    assert [m["timestamp"] for m in pipeline.posted("scene-change")] == [45 * Gst.SECOND // fps]
    assert len(beginnings(pipeline)) == 1


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("zones", ["", "0.3,0.3 0.45,0.3 0.45,0.6 0.3,0.6"])
def test_a_person_who_fills_half_the_picture_is_motion(empty_square, method, zones):
    coat = np.random.default_rng(2).integers(0, 50, (SIZE[1], SIZE[0] // 2, 3), np.uint8)
    with Pipeline(f'cudabgfg method={method} zones="{zones}"') as pipeline:
        for number, frame in enumerate(empty_square.copy()):
            if number >= 50:
                frame[:, 4 * (number - 50) :][:, : coat.shape[1]] = coat
            pipeline.push(frame)
    assert pipeline.posted("scene-change") == []
    assert beginnings(pipeline) == [2 * Gst.SECOND]


def test_adaptive_keeps_what_comes_before_the_lens_as_foreground(empty_square):
    coat = np.random.default_rng(2).integers(15, 60, empty_square[0].shape, np.uint8)
    widths = [0] * 30 + [*range(32, 257, 32), *[256] * 10, *range(224, -1, -32), 0, 0]
    with Pipeline("cudabgfg method=adaptive") as pipeline:
        for frame, width in zip(empty_square.copy(), widths):
            frame[:, :width] = coat[:, :width]
            share = np.mean(pipeline.push(frame).mask == 255)
            assert share == pytest.approx(width / SIZE[0], abs=0.05)
    assert pipeline.posted("scene-change") == []


@pytest.mark.parametrize("method", METHODS)
def test_ordinary_traffic_is_no_scene_change(walkers, method):
    with Pipeline(f"cudabgfg method={method}", fps=10) as pipeline:
        for frame in walkers:
            pipeline.push(frame)
    assert pipeline.posted("scene-change") == []
    assert beginnings(pipeline)


def test_snow_at_night_is_no_scene_change():
    flakes = np.random.default_rng(3).random((20, SIZE[1], SIZE[0])) < 0.1
    flakes[:10] = False
    with Pipeline("cudabgfg") as pipeline:
        for frame in flakes:
            pipeline.push(frame.astype(np.uint8) * 255)
    assert pipeline.posted("scene-change") == []


def watch(frames, method="knn"):
    """The number of scene changes, and whether motion began."""
    with Pipeline(f"cudabgfg method={method}") as pipeline:
        for frame in frames:
            pipeline.push(frame)
    return len(pipeline.posted("scene-change")), bool(beginnings(pipeline))


def covered(frame, colour, share):
    result = frame.copy()
    result[:, : int(share * SIZE[0])] = colour
    return result


@pytest.mark.parametrize("method", METHODS)
def test_a_noisy_night_is_no_endless_scene_change(empty_square, method):
    noise = np.random.default_rng(4).normal(0, 12, (40, *empty_square[0].shape))
    frames = np.clip(empty_square[0] * 0.15 + noise, 0, 255).astype(np.uint8)
    assert watch(frames, method)[0] == 0


def test_a_figure_that_dims_the_room_a_little_is_motion(empty_square):
    figure = covered(cv2.convertScaleAbs(empty_square[0], alpha=0.95), 30, 0.5)
    assert watch([*empty_square[:30], *[figure] * 10]) == (0, True)


@pytest.mark.parametrize("wall", [0, 110])
def test_a_colourful_figure_that_passes_a_grey_wall_is_motion(empty_square, wall):
    room = np.full_like(empty_square[0], wall)
    figure = covered(room, (40, 60, 200), 0.7)
    assert watch([room] * 40 + [figure] * 8 + [room] * 8) == (0, True)


@pytest.mark.parametrize(("tint", "grey_share"), [(4, 0), (0, 0.5)])
def test_infrared_may_be_tinted_or_change_half_the_picture(empty_square, tint, grey_share):
    day, night = empty_square[0].copy(), infrared(empty_square[0], 1)
    columns = slice(int(grey_share * SIZE[0]))
    day[:, columns] = night[:, columns]
    assert watch([day] * 30 + [cv2.add(night, (tint, 0, tint, 0))] * 15) == (1, False)


@pytest.mark.parametrize("gain", [0.6, 1.5])
def test_black_bars_do_not_hide_a_light_switch(empty_square, gain):
    frames = [covered(frame, 0, 0.45) for frame in empty_square[:45]]
    frames[30:] = [cv2.convertScaleAbs(frame, alpha=gain) for frame in frames[30:]]
    assert watch(frames) == (1, False)

"""cudabgfg's clean-up and regions against cv2's morphology and connected components."""

import cv2
import numpy as np
import pytest

from pipelines import Pipeline

SIZES = [(1, 1), (33, 17), (257, 31), (301, 203)]
# morphology-radius, min-area, fill-holes, max-regions
SETTINGS = [
    (1, 15, False, 64),
    (0, 0, False, 4096),
    (0, 30, False, 10),
    (0, 0, True, 64),
    (2, 400, False, 3),
    (5, 15, True, 0),
]


def random_masks(width, height):
    """Noise, and shapes of several sizes with holes and islands."""
    random = np.random.default_rng(width)
    for share in (0.1, 0.42, 0.85):
        yield (random.random((height, width)) < share).astype(np.uint8)
    for sigma in (1.5, 4, 9):
        smooth = cv2.GaussianBlur(random.standard_normal((height, width)), (0, 0), sigma)
        specks = random.random((height, width)) < 0.01
        yield ((np.abs(smooth) < smooth.std()) ^ specks).astype(np.uint8)


def clean(mask, radius, min_area, fill_holes):
    square = np.ones((2 * radius + 1,) * 2, np.uint8)
    mask = cv2.morphologyEx(cv2.morphologyEx(mask, cv2.MORPH_OPEN, square), cv2.MORPH_CLOSE, square)

    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask, connectivity=8)
    mask[(stats[:, 2] * stats[:, 3] < min_area)[labels]] = 0

    _, labels, stats, _ = cv2.connectedComponentsWithStats(1 - mask, connectivity=4)
    x, y, width, height, _ = stats.astype(np.int64).T
    enclosed = (x > 0) & (y > 0) & (x + width < mask.shape[1]) & (y + height < mask.shape[0])
    small = (width + 2) * (height + 2) < min_area
    mask[(enclosed & (small | fill_holes))[labels]] = 1
    return mask


def largest_regions(mask, limit):
    """As (y, x, width, height, area). Of equal areas, the one that starts first wins."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask, connectivity=8)
    found = zip(*np.unique(labels, return_index=True), strict=True)
    ranked = sorted((-stats[label, 4], start, label) for label, start in found if label > 0)
    return sorted(tuple(stats[label, [1, 0, 2, 3, 4]]) for _, _, label in ranked[:limit])


@pytest.mark.parametrize(("width", "height"), SIZES)
@pytest.mark.parametrize(("radius", "min_area", "fill_holes", "max_regions"), SETTINGS)
def test_clean_up_equals_opencv(width, height, radius, min_area, fill_holes, max_regions):
    with Pipeline(
        "cudabgfg name=bgfg learning-rate=0.9 detect-shadows=false scene-change-threshold=0 "
        f"morphology-radius={radius} min-area={min_area} fill-holes={fill_holes} "
        f"max-regions={max_regions}"
    ) as pipeline:
        # A model frozen on black takes exactly the white pixels for foreground.
        for _ in range(20):
            pipeline.push(np.zeros((height, width), np.uint8))
        pipeline["bgfg"].props.learning_rate = 0

        for raw in random_masks(width, height):
            result = pipeline.push(raw * 255)
            expected = clean(raw, radius, min_area, fill_holes)

            np.testing.assert_array_equal(result.mask, expected * 255)
            assert [
                (o["y"], o["x"], o["width"], o["height"], o["area"]) for o in result.objects
            ] == largest_regions(expected, max_regions)

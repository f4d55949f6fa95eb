"""cudabgfg method=fgd against a recording of OpenCV's CUDA version."""

import zlib

import numpy as np

import clips
from paths import shared
from pipelines import run


def test_masks_and_backgrounds_equal_the_recording():
    recording = np.load(shared("data/recordings/fgd-vtest-default.npz"))
    masks, checksums = recording["mask"], recording["background_crc32"]
    element = "cudabgfg method=fgd scene-change-threshold=0 output=background"

    results = run(element, clips.vtest(len(masks)))
    for index, (result, mask) in enumerate(zip(results, masks, strict=True)):
        assert np.array_equal(result.mask, np.unpackbits(mask, axis=1) * 255), f"frame {index}"
        if index > 0:
            assert zlib.crc32(result.picture.tobytes()) == checksums[index], f"frame {index}"

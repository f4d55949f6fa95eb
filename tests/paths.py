"""Where the tests find things, and the variables that move them."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("CUDAVISION_BUILD", ROOT / "build")).resolve()
SHARED = Path(os.environ.get("CUDAVISION_SHARED", ROOT.parent / "shared"))
OPENCV_DATA = Path(os.environ.get("CUDAVISION_OPENCV_DATA", "/usr/share/opencv4"))
CLIPS = Path(os.environ.get("CUDAVISION_CLIPS", "/usr/share/doc/opencv-doc/examples/data"))


def shared(name):
    """SHARED/name, as in shared("data/faces"). Skips the test or module if it is missing."""
    path = SHARED / name
    if not path.exists():
        pytest.skip(f"{path} is missing; set CUDAVISION_SHARED", allow_module_level=True)
    return path

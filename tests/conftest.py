"""Makes the tests, and the programs that they start, load the plugin that was built."""

import os

import pytest

from paths import BUILD

os.environ["GST_PLUGIN_PATH"] = str(BUILD / "gst")
os.environ["GST_REGISTRY"] = str(BUILD / "registry.bin")


def pytest_configure():
    if not (BUILD / "gst/libgstcudavision.so").exists():
        raise pytest.UsageError(f"{BUILD} holds no plugin; build it, or set CUDAVISION_BUILD")

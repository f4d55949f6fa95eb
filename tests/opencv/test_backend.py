"""The comparisons in this folder run on the back end that the machine calls for."""

import numpy as np
import pytest

from pipelines import Pipeline, automatic_backend

FRAME = np.zeros((8, 8), np.uint8)


@pytest.mark.parametrize("element", ["cudabgfg", "cudahaardetect", "cudavisionoverlay"])
def test_an_element_takes_the_gpu_if_there_is_one(element):
    with Pipeline(f"{element} name=it") as pipeline:
        pipeline.push(FRAME)
        assert pipeline["it"].props.active_backend.value_nick == automatic_backend()


def test_a_run_on_the_cpu_fails_where_a_gpu_is_required(monkeypatch):
    monkeypatch.setenv("CUDAVISION_REQUIRE_GPU", "1")
    with Pipeline("cudabgfg name=it backend=cpu") as pipeline:
        # The property is read at the start, so this is how a fallback looks.
        pipeline["it"].props.backend = "auto"
        with pytest.raises(AssertionError, match="ran on cpu, not on cuda"):
            pipeline.push(FRAME)

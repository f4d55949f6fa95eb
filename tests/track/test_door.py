"""The manual's recipe for counting people through a door."""

import re

import pytest

import doorway
from paths import ROOT
from pipelines import Pipeline

MANUAL = (ROOT / "docs/recipes.md").read_text()
RECIPE = re.search(r'cudabgfg ! cudavisiontrack lines="door=.*?"', MANUAL)[0]


@pytest.mark.parametrize("fps", [5, 15])
def test_the_recipe_counts_who_goes_in_and_out(fps):
    with Pipeline(RECIPE, fps=fps) as pipeline:
        for frame in doorway.frames(fps):
            pipeline.push(frame)
        pipeline.finish()
        directions = [message["direction"] for message in pipeline.posted("line-crossed")]
    assert directions == ["forward", "forward", "backward", "forward"]

"""docs/elements.md against the properties that the elements really have."""

import re
from pathlib import Path

import pytest

from pipelines import Gst

ROOT = Path(__file__).parents[2]
ELEMENTS = [
    "cudabgfg",
    "cudafacedetect",
    "cudahaardetect",
    "cudavisiontrack",
    "cudavisionoverlay",
    "cudavisionjson",
    "cudavisiongate",
    "cudavisionrecord",
]
WORDS = {"true": True, "false": False, "empty": ""}


def documented(title):
    """Each property of a section, with its default and its description."""
    sections = re.split(r"^## ", (ROOT / "docs/elements.md").read_text(), flags=re.MULTILINE)
    section = next(text for text in sections if text.startswith(f"{title}\n"))
    properties = {}
    for names, defaults, meaning in re.findall(r"^\| (`.*?) \| (.*?) \| (.*) \|$", section, re.M):
        for name, default in zip(names.split(", "), defaults.split(", "), strict=True):
            value = default.strip("`") if "`" in default else WORDS.get(default)
            properties[name.strip("`")] = (float(default) if value is None else value, meaning)
    return properties


def test_the_reference_has_every_element():
    features = Gst.Registry.get().get_feature_list_by_plugin("cudavision")
    assert sorted(feature.get_name() for feature in features) == sorted(ELEMENTS)


@pytest.mark.parametrize("name", ELEMENTS)
def test_the_reference_gives_every_property_default_and_choice(name):
    element = Gst.ElementFactory.make(name)
    reference = documented(name)
    if element.find_property("backend"):
        reference |= documented("Every video element")
    if name.endswith("detect"):
        reference |= documented("Both detectors")
    own = [p.name for p in element.list_properties() if p.owner_type.name.startswith("GstCuda")]
    assert sorted(own) == sorted(reference)

    for key, (default, meaning) in reference.items():
        value = element.get_property(key)
        value = value.get_name() if isinstance(value, Gst.Structure) else value
        assert getattr(value, "value_nick", value) == default, key
        for choice in getattr(value, "__enum_values__", {}).values():
            assert choice.value_nick == default or f"`{choice.value_nick}`" in meaning, key


def test_links_between_the_pages_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


@pytest.mark.filterwarnings("ignore:value .* out of range")
@pytest.mark.parametrize("name", ELEMENTS)
def test_a_number_out_of_range_leaves_the_default(name):
    for spec in Gst.ElementFactory.make(name).list_properties():
        if getattr(spec, "maximum", 2**31) < 2**31 - 1:
            element = Gst.parse_launch(f"{name} {spec.name}={int(spec.maximum) + 1}")
            assert element.get_property(spec.name) == spec.default_value, spec.name

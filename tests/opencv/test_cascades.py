"""cudahaardetect gives the boxes of cv2.CascadeClassifier, and those recorded from NCV."""

import json
import random
import re
import subprocess
from itertools import islice

import cv2
import numpy as np
import pytest

import clips
from cascades import FOREIGN, STOCK, random_cascade, stock, unpack
from paths import BUILD, CLIPS, shared
from pipelines import Gst, Pipeline, run

cv2.setNumThreads(1)

# A sample that has hits, and a scale factor, for cascades that find nothing in the cartoon.
NOT_IN_THE_VIDEO = {
    "haarcascade_frontalface_alt_tree": ("messi5.jpg", 1.03),
    "haarcascade_lowerbody": ("vtest.avi", 1.25),
    "haarcascade_russian_plate_number": ("imageTextN.png", 1.25),
}


@pytest.fixture(scope="module")
def frames():
    return list(islice(clips.megamind(221), 20, None, 100))


@pytest.fixture(scope="module")
def photos():
    paths = sorted(shared("data/faces").glob("*.png"))
    return [cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in paths]


def in_order(boxes):
    return sorted((tuple(map(int, box)) for box in boxes), key=lambda b: (b[1], b[0], *b[2:]))


def assert_equals_cv2(path, pictures, ours=None, scale=1.25, smallest=(30, 30), largest=(0, 0)):
    """Compares raw and grouped boxes, and returns the number of raw ones."""
    classifier = cv2.CascadeClassifier(str(path))
    element = (
        f'cudahaardetect name=detect updates=none profile="{ours or path}" scale-factor={scale} '
        f"min-size-width={smallest[0]} min-size-height={smallest[1]} "
        f"max-size-width={largest[0]} max-size-height={largest[1]}"
    )
    n_raw = 0
    with Pipeline(element) as pipeline:
        for picture in pictures:
            for neighbors in (0, 3):
                boxes, counts = classifier.detectMultiScale2(
                    picture, scale, neighbors, 0, smallest, largest
                )
                pipeline["detect"].props.min_neighbors = neighbors
                result = pipeline.push(picture)
                assert result.boxes == in_order(boxes)
                if neighbors:
                    assert sorted(o["neighbors"] for o in result.objects) == sorted(counts)
                else:
                    n_raw += len(boxes)
    return n_raw


def test_opencv_data_is_complete():
    assert len(STOCK) >= 22


@pytest.mark.parametrize("path", STOCK, ids=lambda path: path.stem)
def test_stock_cascade_on_video(path, frames):
    n_raw = assert_equals_cv2(path, frames)
    if path.stem in NOT_IN_THE_VIDEO:
        name, scale = NOT_IN_THE_VIDEO[path.stem]
        n_raw += assert_equals_cv2(path, clips.decode(CLIPS / name, 1), scale=scale)
    assert n_raw > 0


@pytest.mark.parametrize("path", STOCK, ids=lambda path: path.stem)
def test_stock_cascade_on_photos(path, photos):
    assert assert_equals_cv2(path, photos) > 0


@pytest.mark.parametrize("name", FOREIGN)
def test_foreign_cascade(name, frames, photos, tmp_path):
    assert assert_equals_cv2(unpack(name, tmp_path), frames + photos) > 0


def test_comment_before_the_declaration(frames, tmp_path):
    ours = unpack("lbp_profileface_comment_first", tmp_path)
    assert assert_equals_cv2(stock("lbpcascade_profileface"), frames, ours) > 0


@pytest.mark.parametrize(
    ("scale", "smallest", "largest"),
    [
        (1.1, (0, 0), (0, 0)),
        (1.03, (120, 90), (190, 200)),
        (2.0, (0, 0), (100, 100)),
        (1.2, (170, 170), (171, 171)),  # no size fits, so the nearest is taken
    ],
)
def test_sizes_and_scales(scale, smallest, largest, frames):
    path = stock("frontalface_default")
    assert assert_equals_cv2(path, frames[:2], None, scale, smallest, largest) > 0


@pytest.mark.parametrize("name", ["frontalface_default", "eye_tree_eyeglasses"])
def test_weights_that_are_not_whole(name, frames, tmp_path):
    generator = random.Random(1)

    def disturb(match):
        return f"{match[1]}{float(match[2]) * generator.uniform(0.9995, 1.0005):.9e}<"

    text, count = re.subn(r"(<_>\s*(?:\d+ ){4})(-?\d+\.)<", disturb, stock(name).read_text())
    assert count > 1000
    (tmp_path / "weights.xml").write_text(text)
    assert assert_equals_cv2(tmp_path / "weights.xml", frames, smallest=(0, 0)) > 0


@pytest.mark.parametrize("kind", ["HAAR", "LBP"])
@pytest.mark.parametrize(
    ("width", "height", "n_stages"), [(4, 4, 1), (5, 41, 6), (64, 7, 6), (33, 31, 9), (300, 270, 3)]
)
def test_random_cascade(kind, width, height, n_stages, tmp_path):
    path = tmp_path / "random.xml"
    path.write_text(random_cascade(kind, width, height, n_stages))
    noise = np.random.default_rng(1).integers(0, 256, (20, 30), np.uint8)
    picture = cv2.resize(noise, (width + 71, height + 50))
    assert assert_equals_cv2(path, [picture], smallest=(0, 0)) > 0


def test_stumps_that_name_their_leaves_in_reverse(frames, tmp_path):
    text = re.sub(r"(<internalNodes>\s*)0 -1", r"\g<1>-1 0", stock("eye").read_text())
    (tmp_path / "reversed.xml").write_text(text)
    assert assert_equals_cv2(tmp_path / "reversed.xml", frames[:1]) > 0


@pytest.mark.parametrize("name", ["frontalface_alt2", "lefteye_2splits", "upperbody"])
def test_converted_cascade(name, frames, tmp_path):
    ours = tmp_path / "converted.nvbin"
    subprocess.run([BUILD / "gst/tool/cudavision-cascade", "convert", name, ours], check=True)
    assert assert_equals_cv2(stock(name), frames, ours) > 0


def test_messages_equal_those_of_facedetect(frames):
    assert Gst.ElementFactory.find("facedetect"), "install gstreamer1.0-opencv"

    def messages(element):
        with Pipeline(element, video_format="RGB") as pipeline:
            for frame in frames:
                pipeline.push(frame[..., ::-1])
            posted = pipeline.posted("facedetect")
        return [m | {"faces": sorted(sorted(f.items()) for f in m["faces"])} for m in posted]

    expected = messages("facedetect display=false")
    assert any(message["faces"] for message in expected)
    assert messages("cudahaardetect") == expected


def test_search_inside_objects_is_cv2_on_their_crops(frames):
    eyes = cv2.CascadeClassifier(str(stock("eye")))
    chain = "cudahaardetect ! cudahaardetect profile=eye label=eye search=objects"
    n_eyes = 0
    for frame, result in zip(frames, run(chain, frames), strict=True):
        found = list(zip(result.objects, result.boxes, strict=True))
        for face, (x, y, width, height) in (pair for pair in found if pair[0]["label"] == "face"):
            inside = eyes.detectMultiScale(
                frame[y : y + height, x : x + width], 1.25, 3, 0, (30, 30)
            )
            expected = in_order((x + a, y + b, c, d) for a, b, c, d in inside)
            assert [box for eye, box in found if eye["parent-id"] == face["id"]] == expected
            n_eyes += len(expected)
    assert n_eyes > 0


@pytest.mark.parametrize("downscale", [1, 2])
def test_search_in_motion_is_a_full_scan_cut_to_the_foreground(downscale):
    body = cv2.CascadeClassifier(str(stock("upperbody")))
    chain = (
        f"cudabgfg downscale={downscale} max-regions=0 ! "
        "cudahaardetect profile=upperbody min-neighbors=0 search=motion full-scan-interval=0"
    )
    video = list(clips.vtest(40))
    n_kept = n_all = 0
    for frame, result in islice(zip(video, run(chain, video), strict=True), 19, None, 10):
        moving = (result.mask == 255).repeat(downscale, 0).repeat(downscale, 1)
        hits = in_order(body.detectMultiScale(frame, 1.25, 0, 0, (30, 30)))
        kept = [(x, y, w, h) for x, y, w, h in hits if moving[y : y + h, x : x + w].any()]
        assert result.boxes == kept
        n_kept, n_all = n_kept + len(kept), n_all + len(hits)
    assert 0 < n_kept < n_all


@pytest.mark.parametrize("name", ["default", "alt"])
def test_integer_scaling_gives_the_recordings_of_ncv(name):
    recorded = json.loads(shared(f"data/recordings/ncv-megamind-{name}.json").read_text())
    profile = shared(f"data/recordings/frontalface_{name}.nvbin")
    element = (
        f'cudahaardetect profile="{profile}" scaling=integer scale-factor=1.2 min-neighbors=4 '
        "min-size-width=0 min-size-height=0 updates=none"
    )
    results = zip(run(element, clips.megamind()), recorded, strict=True)
    n_equal = sum(result.boxes == in_order(boxes) for result, boxes in results)
    assert n_equal >= 0.99 * len(recorded)

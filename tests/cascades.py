"""The cascade files that the tests use."""

import random
import tarfile

from paths import OPENCV_DATA, shared

STOCK = sorted(OPENCV_DATA.glob("*cascades/*.xml"))

# The files of cascades.tar.xz that cv2 loads.
FOREIGN = [
    "haar_banana",
    "lbp_animeface",
    "old_cars",
    "old_frontalface_alt",
    "old_frontalface_alt2",
    "old_frontalface_alt_tree",
    "old_fullbody",
    "old_mcs_leftear",
    "old_palm",
]


def stock(name):
    """A file of opencv-data, as in stock("eye") or stock("lbpcascade_frontalface")."""
    return next(path for path in STOCK if path.stem in (name, f"haarcascade_{name}"))


def unpack(name, folder):
    """Writes a file of cascades.tar.xz into `folder`, and returns its path."""
    path = folder / f"{name}.xml"
    with tarfile.open(shared("data/cascades.tar.xz")) as archive:
        path.write_bytes(archive.extractfile(f"cascades/{path.name}").read())
    return path


def tag(name, *content):
    return f"<{name}>{' '.join(map(str, content))}</{name}>\n"


def random_feature(dice, kind, width, height):
    cells = 3 if kind == "LBP" else 1
    tilted = kind == "HAAR" and dice.random() < 0.3
    rects = []
    for _ in range(dice.randint(2, 3)):
        if tilted:
            w, h = (dice.randint(1, min(width, height) // 2) for _ in range(2))
            rects.append((dice.randint(h, width - w), dice.randint(0, height - w - h), w, h))
        else:
            w, h = dice.randint(1, width // cells), dice.randint(1, height // cells)
            x, y = dice.randint(0, width - cells * w), dice.randint(0, height - cells * h)
            rects.append((x, y, w, h))
    if kind == "LBP":
        return tag("_", tag("rect", *rects[0]))
    # The weights balance, so that brightness alone does not decide.
    weights = [1 - len(rects)] + [1] * (len(rects) - 1)
    items = [tag("_", *r, 9.7 * k / (r[2] * r[3])) for r, k in zip(rects, weights, strict=True)]
    return tag("_", tag("rects", *items), tag("tilted", int(tilted)))


def random_tree(dice, kind, n_features):
    children = dice.choice([[(0, -1)], [(1, 0), (-1, -2)], [(2, 1), (0, -3), (-2, -1)]])
    numbers = []
    for pair in children:
        words = [dice.randint(-(2**31), 2**31 - 1) for _ in range(8)]
        numbers += [*pair, dice.randrange(n_features)]
        numbers += words if kind == "LBP" else [dice.uniform(-1e-4, 1e-4)]
    leaves = [dice.uniform(-1, 1) for _ in range(len(children) + 1)]
    return tag("_", tag("internalNodes", *numbers), tag("leafValues", *leaves))


def random_cascade(kind, width, height, n_stages):
    """New XML with trees and, for HAAR, tilted features and weights that are not whole."""
    dice = random.Random(width * height)
    features = [random_feature(dice, kind, width, height) for _ in range(30)]
    stages = []
    for _ in range(n_stages):
        trees = [random_tree(dice, kind, len(features)) for _ in range(7)]
        stages.append(tag("_", tag("stageThreshold", -0.7), tag("weakClassifiers", *trees)))
    cascade = tag(
        "cascade",
        tag("stageType", "BOOST"),
        tag("featureType", kind),
        tag("height", height),
        tag("width", width),
        tag("featureParams", tag("maxCatCount", 256 if kind == "LBP" else 0)),
        tag("stages", *stages),
        tag("features", *features),
    )
    return '<?xml version="1.0"?>\n' + tag("opencv_storage", cascade)

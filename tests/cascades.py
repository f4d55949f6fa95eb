"""The cascade files that the tests use."""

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

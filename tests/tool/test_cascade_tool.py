"""cudavision-cascade, run as from a shell."""

import os
import resource
import shutil
import signal
import subprocess

import pytest

from cascades import stock, unpack
from paths import BUILD, shared


def tool(*arguments, env=None, **options):
    command = [BUILD / "gst/tool/cudavision-cascade", *arguments]
    environment = os.environ | (env or {})
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", env=environment, check=False, **options
    )


def info(profile, **options):
    result = tool("info", profile, **options)
    assert result.returncode == 0, result.stderr
    return dict(line.split(": ") for line in result.stdout.splitlines())


def convert(source, target, **options):
    result = tool("convert", source, target, **options)
    assert result.returncode == 0, result.stderr
    return target.read_bytes()


def test_info_describes_the_cascade():
    assert info(stock("eye_tree_eyeglasses")) == {
        "format": "new XML",
        "type": "Haar, trees, tilted",
        "window": "20x20",
        "stages": "30",
        "trees": "851",
        "nodes": "2553",
        "features": "2553",
    }
    assert info(stock("licence_plate_rus_16stages"))["format"] == "old XML"


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("eye", "eye"),
        ("eye.xml", "eye"),
        ("haarcascade_eye", "eye"),
        ("haarcascade_eye.xml", "eye"),
        ("profileface", "profileface"),
        ("lbpcascade_profileface", "lbpcascade_profileface"),
        ("silverware", "lbpcascade_silverware"),
    ],
)
def test_short_names(name, file, tmp_path):
    (tmp_path / name).mkdir()  # a folder of that name must not hide the cascade
    assert info(name, cwd=tmp_path) == info(stock(file))


@pytest.mark.parametrize(
    ("variable", "folder"),
    [("XDG_DATA_HOME", "opencv4"), ("XDG_DATA_DIRS", "OpenCV"), ("CONDA_PREFIX", "share/opencv4")],
)
def test_data_folders(variable, folder, tmp_path):
    (tmp_path / folder / "haarcascades").mkdir(parents=True)
    shutil.copy(stock("smile"), tmp_path / folder / "haarcascades/haarcascade_mine.xml")
    assert info("mine", env={variable: str(tmp_path)}) == info(stock("smile"))


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("hog_pedestrians", "HOG cascade"),
        ("html_github_page", "web page"),
        ("haar_truncated", "cut off"),
        ("haar_mcs_mouth_swapped_size", "width and height seem to be swapped"),
    ],
)
def test_unusable_files_are_refused(name, cause, tmp_path):
    path = unpack(name, tmp_path)
    result = tool("info", path)
    assert (result.returncode, result.stdout) == (1, "")
    assert str(path) in result.stderr
    assert cause in result.stderr


def test_convert_writes_the_bytes_of_ncv(tmp_path):
    written = convert(unpack("old_frontalface_alt", tmp_path), tmp_path / "out.nvbin")
    assert written == shared("data/recordings/frontalface_alt.nvbin").read_bytes()


@pytest.mark.parametrize("name", ["frontalface_alt2", "fullbody", "lefteye_2splits"])
def test_trees_and_tilted_features_survive_the_round_trip(name, tmp_path):
    first, second = tmp_path / "first.nvbin", tmp_path / "second.nvbin"
    assert convert(name, first) == convert(first, second)
    assert info(second) == info(name) | {"format": "nvbin"}


def test_windows_text_odd_path_and_decimal_comma_change_nothing(tmp_path):
    locale = ["localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE.UTF-8"]
    if subprocess.run(locale, capture_output=True, check=False).returncode != 0:
        pytest.skip("cannot make a German locale; install the package locales")
    german = {"LOCPATH": str(tmp_path), "LC_ALL": "de_DE.UTF-8"}
    path = tmp_path / "Lächeln 笑.xml"
    path.write_bytes(b"\xef\xbb\xbf" + stock("smile").read_bytes().replace(b"\n", b"\r\n"))
    expected = convert("smile", tmp_path / "plain.nvbin")
    assert convert(path, tmp_path / "笑.nvbin", env=german) == expected


def fill_the_disk():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))


@pytest.mark.parametrize(
    ("source", "target", "before", "cause"),
    [
        ("lbpcascade_frontalface", "out.nvbin", None, "only Haar"),
        ("missing.xml", "out.nvbin", None, "missing.xml"),
        ("eye", "precious.xml", None, "must end in .nvbin"),
        ("eye", "out.nvbin", fill_the_disk, "Cannot write"),
    ],
)
def test_failed_convert_keeps_the_output(source, target, before, cause, tmp_path):
    (tmp_path / target).write_text("earlier")
    result = tool("convert", source, target, cwd=tmp_path, preexec_fn=before)
    assert result.returncode == 1
    assert cause in result.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {target: "earlier"}


@pytest.mark.parametrize("arguments", [[], ["info"], ["convert", "eye"], ["show", "eye"]])
def test_wrong_use_prints_the_commands(arguments):
    result = tool(*arguments)
    assert result.returncode == 2
    assert "convert IN OUT.nvbin" in result.stderr

"""What cudafacedetect says without a model, and that following its advice works."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import faces


def launch(home, system):
    command = shlex.split("gst-launch-1.0 videotestsrc num-buffers=1 ! cudafacedetect ! fakesink")
    environment = {**os.environ, "XDG_DATA_HOME": str(home), "XDG_DATA_DIRS": str(system)}
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)


def advised_file(done):
    assert done.returncode != 0
    words = shlex.split(re.search(r"curl .*", done.stderr)[0])
    assert words[-1].startswith("https://huggingface.co/opencv/face_detection_yunet/")
    return Path(words[words.index("-o") + 1])


def test_the_error_gives_the_command_that_fetches_the_model(tmp_path):
    home = tmp_path / "Ann's data"
    assert advised_file(launch(home, tmp_path)) == home / "cudavision/models" / faces.DEFAULT_MODEL


def test_the_model_is_found_in_the_users_folder_and_in_the_systems(tmp_path):
    faces.install_model(tmp_path / "full")
    assert launch(tmp_path / "full", tmp_path / "empty").returncode == 0
    assert launch(tmp_path / "empty", tmp_path / "full").returncode == 0

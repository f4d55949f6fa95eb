"""Runs the cudavision command as from a shell, and looks into the files that it writes."""

import json
import os
import shutil
import struct
import subprocess
from urllib.parse import unquote

import pytest

from paths import BUILD

COMMAND = BUILD / "gst/tool/cudavision"


def cudavision(*arguments, env=None, **options):
    return subprocess.run(
        [COMMAND, *arguments],
        capture_output=True,
        encoding="utf-8",
        env=os.environ | (env or {}),
        timeout=300,
        **options,
    )


def ffmpeg(source, target, options=""):
    command = ["ffmpeg", "-nostdin", "-v", "error", "-y", "-i", f"file:{source}"]
    subprocess.run([*command, *options.split(), f"file:{target}"], check=True)
    return target


def ffprobe(path, *options):
    command = ["ffprobe", "-v", "error", "-of", "json", *options, f"file:{path}"]
    return json.loads(subprocess.check_output(command))


def packets(path, kind):
    """The checksums of the first video ("v") or sound ("a") stream's packets."""
    options = ["-select_streams", f"{kind}:0", "-show_packets", "-show_data_hash", "md5"]
    return [packet["data_hash"] for packet in ffprobe(path, *options)["packets"]]


def turn_for_players(path):
    """Marks an MP4 file to be shown turned to the left. ffmpeg's option for that has changed."""
    data = bytearray(path.read_bytes())
    matrix = data.index(b"tkhd") + 44
    data[matrix : matrix + 36] = struct.pack(">9i", 0, -1 << 16, 0, 1 << 16, 0, 0, 0, 0, 1 << 30)
    path.write_bytes(data)
    return path


# A report runs no script, so a second page looks into it.
VIEWER = """<!DOCTYPE html><iframe src="report.html" width="1000" height="800"></iframe><script>
onload = () => {
  const page = frames[0].document, all = name => [...page.querySelectorAll(name)];
  const place = mark => {
    const own = mark.getBoundingClientRect(), row = mark.parentNode.getBoundingClientRect();
    return [own.left, own.right].map(x => (x - row.left) / row.width);
  };
  document.body.textContent = encodeURIComponent(JSON.stringify({
    text: page.body.innerText,
    tags: all("*").map(element => element.localName),
    pictures: all("img").map(image => [image.naturalWidth, image.naturalHeight, image.src]),
    marks: all(".row a").map(mark => [...place(mark), page.querySelector(mark.hash).innerText]),
    links: all("figure a").map(link => link.href),
  }));
};
</script>"""


def chromium(page, *options):
    """Opens a file, with no way to the network."""
    headless = ["--headless", "--no-sandbox", "--disable-gpu", "--hide-scrollbars"]
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    profile = f"--user-data-dir={page.with_name('profile')}"
    command = ["chromium", *headless, *offline, profile, *options, page.as_uri()]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, check=True).stdout


def view_in_browser(report):
    """What Chromium shows of a file called report.html."""
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    viewer = report.with_name("viewer.html")
    viewer.write_text(VIEWER)
    page = chromium(viewer, "--allow-file-access-from-files", "--dump-dom")
    return json.loads(unquote(page.split("<body>")[1].split("</body>")[0]))

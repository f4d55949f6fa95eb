"""Whole runs of `cudavision scan` and `redact`, and of the programs that do their jobs today."""

import os
import resource
import shutil
import subprocess
import time
from pathlib import Path

from cases import GPU, SIZES, Result
from frames import CLIP_LENGTHS, CLIPS
from program import Program

# Each with its defaults. The clip, how often it is repeated, and the command.
RUNS = {
    "scan/cudavision/1080p": ("vtest", 1, "cudavision scan {input}"),
    "scan/DVR-Scan/1080p": ("vtest", 1, "dvr-scan --ignore-user-config --scan-only -i {input}"),
    "scan/cudavision-long/1080p": ("vtest", 90, "cudavision scan {input}"),
    "redact/cudavision/528p": ("Megamind", 1, "cudavision redact {input} {output}"),
    "redact/deface/528p": ("Megamind", 1, "deface --keep-audio -o {output} {input}"),
}
NAMES = list(RUNS)


def make_video(clip: str, size: str, repeats: int, folder: Path) -> Path:
    once, whole = (folder / f"{clip}-{size}-{count}x.mp4" for count in (1, repeats))
    ffmpeg = ["ffmpeg", "-nostdin", "-v", "fatal"]
    if not once.exists():
        picture = "-frames:v {} -s {}x{} -c:v libx264 -preset veryfast -crf 26 -g 50"
        options = picture.format(CLIP_LENGTHS[clip], *SIZES[size]).split()
        subprocess.run([*ffmpeg, "-i", CLIPS / f"{clip}.avi", *options, once], check=True)
    if not whole.exists():
        loop = ["-stream_loop", str(repeats - 1), "-i", str(once)]
        subprocess.run([*ffmpeg, *loop, "-c", "copy", whole], check=True)
    return whole


def used_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(name: str, program: Program, scratch: Path) -> Result:
    clip, repeats, line = RUNS[name]
    tool, *words = line.split()
    path = shutil.which(program.command if tool == "cudavision" else tool)
    if not path:
        return {"skipped": f"{tool} is not installed"}
    if repeats > 1 and (reason := program.obstacle(GPU)):
        return {"skipped": reason}
    video = make_video(clip, name.split("/")[2], repeats, program.folder)
    arguments = [word.format(input=video, output=scratch / "redacted.mp4") for word in words]

    if name.startswith("redact/cudavision") and (model := os.environ.get("CUDAVISION_FACE_MODEL")):
        arguments += ["--model", model]

    start, used = time.perf_counter(), used_seconds()
    done = subprocess.run([path, *arguments], capture_output=True, text=True)
    if done.returncode != 0:
        reason = done.stderr.strip().rpartition("\n")[2] or f"status {done.returncode}"
        return {"skipped" if "get-model" in reason else "error": reason}
    return {
        "frames": CLIP_LENGTHS[clip] * repeats,
        "wall_seconds": time.perf_counter() - start,
        "cpu_seconds": used_seconds() - used,
    }

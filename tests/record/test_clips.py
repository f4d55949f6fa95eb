"""cudavisionrecord on real codecs and containers, with ffmpeg as the judge of its clips."""

import os
import re
import resource
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import recordings
from pipelines import Gst, fields
from recordings import ANALYSIS, FPS, H264, H265, MJPEG, probe, read_numbers

SECONDS, WALKS = 18, (range(55, 65), range(135, 145))
TONE = f"-f lavfi -i sine=d={SECONDS}"
G711 = f"{TONE} -ar 8000 -c:a pcm_mulaw"
PARSERS = {"h264": "h264parse", "h265": "h265parse", "mjpeg": "jpegparse"}
DEMUXERS = {"mp4": "qtdemux", "mkv": "matroskademux", "ts": "tsdemux", "avi": "avidemux"}


def describe(video, settings, parser="h264parse", sound=False, queue="queue !"):
    demuxer = DEMUXERS.get(video.suffix[1:], "identity")
    return (
        f"filesrc location={video} ! {demuxer} name=in in. ! {parser} ! tee name=t "
        f"t. ! {queue} decodebin ! videoconvert ! {ANALYSIS} ! rec.trigger t. ! {queue} rec.video "
        + ("in. ! queue ! rec.audio " if sound else "")
        + f"cudavisionrecord name=rec {settings}"
    )


def record(description):
    """The fields of each `clip` message, and the texts of the warnings."""
    pipeline = Gst.parse_launch(description)
    clips, warnings = [], []
    pipeline.set_state(Gst.State.PLAYING)
    try:
        while message := pipeline.get_bus().timed_pop(300 * Gst.SECOND):
            assert message.type != Gst.MessageType.ERROR, message.parse_error()
            if message.type == Gst.MessageType.EOS:
                return clips, warnings
            if message.type == Gst.MessageType.WARNING and message.src.name == "rec":
                warnings.append(message.parse_warning()[0].message)
            if message.type == Gst.MessageType.ELEMENT and message.has_name("clip"):
                clips.append(fields(message.get_structure()))
        raise TimeoutError("the pipeline did not end")
    finally:
        pipeline.set_state(Gst.State.NULL)


def check_clip(path, walk, fps=FPS):
    """Two seconds on either side, from a key frame on, in order and evenly timed."""
    numbers, streams = read_numbers(path), probe(path)
    assert numbers == list(range(numbers[0], numbers[-1] + 1))
    assert 2 * fps <= walk[0] - numbers[0] < 2 * fps + FPS
    assert 2 * fps <= numbers[-1] - walk[-1] < 2 * fps + FPS
    times = np.array(streams["video"]["times"])
    assert times - times[0] == pytest.approx(np.arange(len(numbers)) / fps, abs=0.002)
    assert 0 <= times[0] <= 2 / fps
    return numbers, streams


@pytest.mark.parametrize(
    ("name", "options", "codec", "ending", "sound"),
    [
        ("in.mp4", f"{TONE} {H264}", "h264", "mp4", "aac"),
        ("in.ts", f"{TONE} {H264} -c:a aac", "h264", "mkv", "aac"),
        ("in.mkv", f"{G711} {H264}", "h264", "mp4", "opus"),
        ("in.mkv", f"{G711} {H264} -bf 0", "h264", "mkv", "pcm_mulaw"),
        ("in.mkv", H265, "h265", "mp4", None),
        ("in.ts", H265, "h265", "mkv", None),
        ("in.h264", f"{H264} -bf 0", "h264", "mp4", None),
        ("in.avi", f"{G711} {MJPEG}", "mjpeg", "mp4", "pcm_mulaw"),
        ("in.mkv", MJPEG, "mjpeg", "mkv", None),
    ],
    ids=lambda value: "" if " " in str(value) else value,
)
def test_each_event_has_a_clip_with_its_sound(tmp_path, name, options, codec, ending, sound):
    video = recordings.write(tmp_path / name, SECONDS, WALKS, options)
    location = f"location={tmp_path}/%02d.{ending}"

    clips, warnings = record(describe(video, location, PARSERS[codec], bool(sound)))

    assert [clip["location"] for clip in clips] == [f"{tmp_path}/0{n}.{ending}" for n in (0, 1)]
    assert not warnings
    for clip, walk in zip(clips, WALKS):
        numbers, streams = check_clip(clip["location"], walk)
        assert clip["duration"] / 1e9 == pytest.approx(len(numbers) / FPS, abs=0.002)
        assert streams["video"]["codec_name"] == {"h265": "hevc"}.get(codec, codec)
        assert streams.get("audio", {}).get("codec_name") == sound
        if sound:
            times = streams["audio"]["times"]
            assert (times[0], times[-1]) == pytest.approx(
                (0, streams["video"]["times"][-1]), abs=0.2
            )
            heard = len(recordings.decode(clip["location"], "-vn -ar 1000 -f u8")) / 1000
            assert heard >= times[-1] - times[0] - 0.03


@pytest.mark.parametrize(("options", "ending"), [("", "mp4"), ("-bf 0", "mp4"), ("", "mkv")])
def test_the_sound_is_in_step(tmp_path, options, ending):
    beep = f"-f lavfi -i sine=d={SECONDS},volume=0:enable=lt(t\\,6) -ar 48000"
    video = recordings.write(tmp_path / "in.mkv", 9, WALKS, f"{beep} {H264} {options} -c:a aac")
    (clip,), _ = record(describe(video, f"location={tmp_path}/%d.{ending}", sound=True))

    def find_beep_after_frame_60(path):
        command = f"ffmpeg -copyts -i {path} -vn -af silencedetect=d=1 -f null -".split()
        log = subprocess.run(command, capture_output=True, text=True).stderr
        frame = probe(path)["video"]["times"][read_numbers(path).index(60)]
        return float(re.search(r"silence_end: (\S+)", log)[1]) - frame

    assert find_beep_after_frame_60(clip["location"]) == pytest.approx(
        find_beep_after_frame_60(video), abs=0.04
    )


def test_raw_mjpeg_is_timed_at_the_assumed_rate(tmp_path):
    video = recordings.write(tmp_path / "in.mjpeg", SECONDS, [range(70, 90)], MJPEG)
    (clip,), _ = record(describe(video, f"location={tmp_path}/%d.mkv", "jpegparse"))
    check_clip(clip["location"], range(70, 90), fps=25)


def test_memory_does_not_grow_with_a_raw_stream(tmp_path):
    padded = "-b:v 8M -maxrate 8M -bufsize 1M -x264-params nal-hrd=cbr -preset ultrafast -g 10"
    megabyte = recordings.write(tmp_path / "in.h264", 1, [], padded).read_bytes()
    description = describe(tmp_path / "in.h264", f"location={tmp_path}/%d.mp4")

    def measure_peak_kib(seconds):
        (tmp_path / "in.h264").write_bytes(megabyte * seconds)
        command = f"timeout 200 gst-launch-1.0 -q {description}"
        script = f"import os, resource as r; assert not os.system({command!r}); "
        script += "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
        return int(subprocess.check_output([sys.executable, "-c", script], timeout=300))

    assert len(megabyte) > 800_000
    assert measure_peak_kib(100) - measure_peak_kib(20) < 30_000


def test_parameter_sets_need_not_be_repeated(tmp_path):
    video = recordings.write(tmp_path / "in.h264", SECONDS, WALKS, H264)
    data = video.read_bytes()
    sets = data[: data.index(b"\0\0\1\6")]
    assert data.count(sets) == SECONDS
    video.write_bytes(sets + data.replace(sets, b""))
    parser = "h264parse ! video/x-h264,stream-format=byte-stream,alignment=au"

    clips, _ = record(describe(video, f"location={tmp_path}/%d.mp4", parser))

    assert [read_numbers(clip["location"])[:50] for clip in clips] == [
        list(range(first, first + 50)) for first in (30, 110)
    ]


@pytest.mark.parametrize(
    "queue",
    ["", "queue max-size-buffers=1 !", "queue max-size-buffers=0 max-size-time=0 !"],
    ids=["none", "tiny", "endless"],
)
def test_the_branches_need_no_queues_and_may_be_far_apart(tmp_path, queue):
    video = recordings.write(tmp_path / "in.mp4", SECONDS, WALKS, H264)
    clips, _ = record(describe(video, f"location={tmp_path}/%d.mp4 max-delay=1", queue=queue))
    for clip, walk in zip(clips, WALKS, strict=True):
        check_clip(clip["location"], walk)


def test_a_new_size_goes_on_in_a_new_file(tmp_path):
    large = recordings.write(tmp_path / "large.h264", 7, [range(55, 70)], H264)
    small = recordings.write(tmp_path / "small.h264", 9, [range(55, 65)], f"{H264} -s 96x72")
    (tmp_path / "in.h264").write_bytes(large.read_bytes() + small.read_bytes())

    clips, _ = record(describe(tmp_path / "in.h264", f"location={tmp_path}/%d.mp4"))

    paths = [clip["location"] for clip in clips]
    assert [probe(path)["video"]["width"] for path in paths] == [128, 96, 96]
    assert read_numbers(paths[0]) == list(range(30, 70))
    assert read_numbers(paths[1])[:20] == list(range(20))
    assert read_numbers(paths[2])[:55] == list(range(30, 85))


def test_a_long_event_loses_no_frame_between_its_files(tmp_path):
    video = recordings.write(tmp_path / "in.mp4", SECONDS, [range(55, 180)], f"{TONE} {H264}")
    clips, _ = record(describe(video, f"location={tmp_path}/%d.mp4 max-duration=5", sound=True))
    assert [read_numbers(clip["location"]) for clip in clips] == [
        list(range(first, first + 50)) for first in (30, 80, 130)
    ]


def test_a_cut_recording_has_its_clip_where_a_player_shows_the_event(tmp_path):
    whole = recordings.write(tmp_path / "all.mp4", 25, WALKS[1:], f"{H264} -g 50")
    video = tmp_path / "in.mp4"
    subprocess.run(f"ffmpeg -v error -ss 3 -i {whole} -c copy {video}".split(), check=True)
    (clip,), _ = record(describe(video, f"location={tmp_path}/%d.mp4"))
    assert read_numbers(clip["location"])[:65] == list(range(100, 165))
    assert clip["stream-time"] == 7 * Gst.SECOND


def test_the_orientation_is_kept_or_missed_once(tmp_path):
    video = recordings.write(tmp_path / "in.mp4", SECONDS, WALKS, H264)
    parser = "h264parse ! taginject tags=image-orientation=rotate-90"
    clips, warnings = record(describe(video, f"location={tmp_path}/%d.mp4", parser))
    is_kept = "side_data_list" in probe(clips[1]["location"])["video"]
    assert ["orientation" in warning for warning in warnings] == ([] if is_kept else [True])


@pytest.mark.parametrize("ending", ["mp4", "mkv"])
def test_a_clip_plays_after_sigkill(tmp_path, ending):
    video = recordings.write(tmp_path / "in.ts", SECONDS, [range(55, 180)], f"{TONE} {H264}")
    clip = tmp_path / f"0.{ending}"
    description = describe(video, f"location={tmp_path}/%d.{ending}", sound=True)
    command = "exec gst-launch-1.0 -q " + description.replace(f"filesrc location={video}", "fdsrc")

    with subprocess.Popen(command, shell=True, stdin=subprocess.PIPE) as recorder:
        try:
            recorder.stdin.write(video.read_bytes())
            recorder.stdin.flush()
            deadline = time.monotonic() + 120
            while len(read_numbers(clip, may_be_cut=True)) < 100:
                assert time.monotonic() < deadline and recorder.poll() is None
                time.sleep(0.5)
        finally:
            recorder.kill()

    assert read_numbers(clip, may_be_cut=True)[:100] == list(range(30, 130))
    assert probe(clip)["audio"]["times"][-1] > 9


@pytest.mark.parametrize("ending", ["mp4", "mkv"])
def test_a_full_disk_is_an_error_that_leaves_earlier_clips_whole(tmp_path, ending):
    video = recordings.write(tmp_path / "in.mkv", 30, [WALKS[0], range(135, 300)], MJPEG)

    def leave_little_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (video.stat().st_size // 3,) * 2)

    description = describe(video, f"location={tmp_path}/%d.{ending}", "jpegparse")
    done = subprocess.run(
        f"exec gst-launch-1.0 -q {description}",
        shell=True,
        preexec_fn=leave_little_room,
        env=os.environ | {"GST_REGISTRY_UPDATE": "no"},
        capture_output=True,
        text=True,
        timeout=300,
    )

    assert done.returncode == 1
    assert f'Cannot write the clip "{tmp_path}/1.{ending}"' in done.stderr.splitlines()[0]
    check_clip(tmp_path / f"0.{ending}", WALKS[0])

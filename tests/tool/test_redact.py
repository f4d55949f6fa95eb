"""cudavision redact, on a drawn face whose place is known in every frame."""

import os
import resource
import signal
import struct
import subprocess

import numpy as np
import pytest

import clips
import yard
from command import COMMAND, cudavision, ffmpeg, ffprobe, packets, turn_for_players, view_in_browser
from paths import shared
from recordings import decode

CASCADE = ["--cascade=frontalface_default", "--set=min-size-width=50", "--set=min-size-height=50"]
PLACES = range(100, 400, 10)
# Where the face is blank, so that no detector can find it.
TURNED_AWAY = {*range(10), *range(14, 19), *range(22, 30)}
HIDDEN = range(5, 27)


def draw(number, x):
    picture = yard.empty()
    yard.draw_walker(picture, x)
    if number in TURNED_AWAY:
        picture[60:130, x - 30 : x + 30] = yard.SKIN
    return picture


def blacked_out(path, places=PLACES):
    """The frames in which the face is all black."""
    frames = list(clips.decode(path, grey=True))
    assert len(frames) == len(places)
    assert all(frame[240:].min() > 30 for frame in frames)
    return [n for n, x in enumerate(places) if frames[n][80:120, x - 18 : x + 18].max() < 20]


def times(path):
    found = ffprobe(path, "-select_streams", "v", "-show_entries", "packet=pts_time")
    return sorted(float(packet["pts_time"]) for packet in found["packets"])


def redact(source, target, *options, env=None):
    done = cudavision("redact", source, target, *CASCADE, *options, env=env)
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    options = "-f lavfi -i sine=d=3:r=48000 -c:v libx264 -preset veryfast -crf 16"
    tags = "-metadata location=+48.8583+002.2945/ -metadata title=Wedding"
    pictures = (draw(number, x) for number, x in enumerate(PLACES))
    path = tmp_path_factory.mktemp("redact") / "a walk!.mp4"
    return yard.write(path, pictures, *options.split(), *tags.split())


@pytest.fixture(scope="module")
def short(video):
    """The frames 10 to 13, which show the face."""
    return ffmpeg(video, video.with_name("short.mp4"), "-ss 1 -t 0.4 -preset ultrafast -crf 16")


@pytest.fixture(scope="module")
def redacted(video):
    output = video.with_name("<i>out.mp4")
    redact(video, output, "--mode", "fill", "--report", video.with_name("report.html"))
    return output


def test_a_face_is_hidden_in_gaps_and_before_and_after_its_track(redacted):
    assert blacked_out(redacted) == list(HIDDEN)


def test_sound_and_times_are_kept_and_tags_are_not(video, redacted):
    # The first packet lies before the start.
    assert packets(redacted, "a") == packets(video, "a")[1:]
    assert times(redacted) == pytest.approx(times(video), abs=1e-3)
    assert "location" in ffprobe(video, "-show_format")["format"]["tags"]
    assert not {"location", "title"} & set(ffprobe(redacted, "-show_format")["format"]["tags"])
    assert b"Wedding" not in redacted.read_bytes()


def test_the_report_shows_the_doubtful_moments(redacted):
    page = view_in_browser(redacted.with_name("report.html"))

    assert [text.split(",")[0].split("\n") for *_, text in page["marks"]] == [
        ["0:00:00.4", "Face appears"],
        ["0:00:01.4 to 0:00:01.8", "Gap in a track"],
        ["0:00:02.7", "Face is lost"],
    ]
    assert [size for *size, _ in page["pictures"]] == [[384, 216]] * 3
    assert "<i>out.mp4" in page["text"] and "i" not in page["tags"]


@pytest.mark.parametrize("mode", ["blur", "mosaic"])
def test_the_other_modes_change_the_face_and_nothing_far_from_it(short, tmp_path, mode):
    redact(short, tmp_path / "out.mkv", *([] if mode == "blur" else ["--mode", mode]))

    pairs = zip(clips.decode(short, grey=True), clips.decode(tmp_path / "out.mkv", grey=True))
    for x, (before, after) in zip(PLACES[10:14], pairs, strict=True):
        change = np.abs(before.astype(int) - after)
        assert change[80:120, x - 18 : x + 18].mean() > 15 and change[:, 330:].mean() < 2


def test_a_phones_video_stays_upright(short, tmp_path):
    sideways = ffmpeg(short, tmp_path / "sideways.mp4", "-vf transpose=clock -crf 16")

    redact(turn_for_players(sideways), tmp_path / "out.mp4", "--mode", "fill")

    assert blacked_out(tmp_path / "out.mp4", PLACES[10:14]) == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("name", "options", "output", "sound"),
    [
        ("raw.h264", "-an -c copy", "out.mp4", None),
        ("stream.ts", "-c copy", "out.mp4", "aac"),
        ("late-sound.flv", "-c copy", "out.mov", "aac"),
        ("camera.mkv", "-c:v copy -c:a pcm_alaw", "out.mkv", "pcm_alaw"),
        ("camera.mkv", "-c:v copy -c:a pcm_alaw", "out.MP4", "aac"),
        ("odd.avi", "-an -vf format=yuvj444p,crop=479:269:0:0 -c:v mjpeg -q 2", "out.mp4", None),
        ("deep.mp4", "-pix_fmt yuv420p10le -crf 16", "out.webm", "opus"),
    ],
)
def test_other_kinds_of_file(short, tmp_path, name, options, output, sound):
    source = ffmpeg(short, tmp_path / name, options)

    redact(source, tmp_path / output, "--mode", "fill")

    assert blacked_out(tmp_path / output, PLACES[10:14]) == [0, 1, 2, 3]
    picture, *sounds = ffprobe(tmp_path / output, "-show_streams")["streams"]
    assert picture["width"] == (479 if "odd" in name else 480)
    assert [stream["codec_name"] for stream in sounds] == ([sound] if sound else [])


def test_uneven_times_are_kept(short, tmp_path):
    uneven = ffmpeg(short, tmp_path / "in.mkv", "-an -vf setpts=N*N*0.3/TB -fps_mode vfr")

    redact(uneven, tmp_path / "out.mp4")

    assert times(tmp_path / "out.mp4") == pytest.approx([0, 0.3, 1.2, 2.7], abs=1e-3)


def pattern(path, options="", seconds=2, sound=2):
    """Too small for a face, so it is searched in no time."""
    sources = f"-f lavfi -i testsrc2=s=48x34:r=25:d={seconds} -f lavfi -i sine=d={sound}:r=48000"
    command = f"ffmpeg -nostdin -v error {sources} -c:v libx264 -g 25 -c:a aac {options}"
    subprocess.run([*command.split(), path], check=True)
    return path


def shown(path):
    """The times of the frames that a player shows, from the first."""
    found = ffprobe(
        path, "-select_streams", "v", "-show_entries", "frame=best_effort_timestamp_time"
    )
    stamps = np.array([float(frame["best_effort_timestamp_time"]) for frame in found["frames"]])
    return stamps - stamps[0]


PAUSE = "-vf select='lt(n,10)+gt(n,90)' -fps_mode vfr"
SLOWING = "-vf select='lt(n,10)+not(mod(n,7))' -fps_mode vfr"


@pytest.mark.parametrize(
    ("name", "making", "output"),
    [
        ("sound-first.mkv", {}, "out.mp4"),
        ("no-edit-list.mp4", {"options": "-use_editlist 0"}, "out.mp4"),
        ("slowing.mp4", {"options": SLOWING}, "out.mp4"),
        ("pause.mkv", {"options": PAUSE, "seconds": 4, "sound": 0.2}, "out.mp4"),
        ("short-sound.mp4", {"sound": 0.3}, "out.mkv"),
        ("long-sound.mp4", {"seconds": 0.4, "sound": 3}, "out.mp4"),
        ("for-the-web.mkv", {"options": "-c:a libopus"}, "out.webm"),
    ],
)
def test_no_frame_or_sound_is_lost_or_moved(tmp_path, name, making, output):
    source = pattern(tmp_path / name, **making)

    done = redact(source, tmp_path / output)

    assert shown(tmp_path / output) == pytest.approx(shown(source), abs=1e-3)
    assert packets(tmp_path / output, "a") in (packets(source, "a"), packets(source, "a")[1:])
    assert "cut off" not in done.stderr and "CRITICAL" not in done.stderr


@pytest.mark.parametrize("output", ["out.mkv", "out.mp4"])
@pytest.mark.parametrize("name", ["in.ts", "in.mkv"])
def test_all_of_an_opus_track_is_heard(tmp_path, name, output):
    source = pattern(tmp_path / name, "-c:a libopus")

    redact(source, tmp_path / output)

    assert len(decode(tmp_path / output, "-ar 1000 -f u8")) == pytest.approx(2000, abs=30)


@pytest.mark.parametrize(
    "colors", ["", "-colorspace bt709 -color_primaries bt709 -color_trc bt709"], ids=["bare", "hd"]
)
@pytest.mark.parametrize("name", ["in.mp4", "in.mkv"])
@pytest.mark.parametrize("layout", ["yuvj420p", "yuv420p"])
def test_shadows_and_highlights_keep_their_levels(tmp_path, name, colors, layout):
    levels = [16, 48, 128, 235]
    bars = np.repeat(np.uint8(levels), yard.WIDTH // 4)[None, :, None]
    picture = np.broadcast_to(bars, (yard.HEIGHT, yard.WIDTH, 3))
    lossless = yard.write(tmp_path / "bars.mkv", [picture] * 3, "-c:v", "ffv1")
    source = ffmpeg(lossless, tmp_path / name, f"-c:v libx264 -pix_fmt {layout} {colors}")
    # The way round a documented limit of nvcodec, which misses a range without colours.
    on_cpu = {"GST_PLUGIN_FEATURE_RANK": "nvh264dec:0"}

    redact(source, tmp_path / "out.mp4", env=None if colors else on_cpu)

    row = decode(tmp_path / "out.mp4", "-pix_fmt gray -f rawvideo")[: yard.WIDTH]
    assert list(row[yard.WIDTH // 8 :: yard.WIDTH // 4]) == pytest.approx(levels, abs=3)


def test_a_trimmed_file_keeps_its_end_and_not_what_was_cut(tmp_path):
    whole, trimmed = pattern(tmp_path / "whole.mp4"), tmp_path / "trimmed.mp4"
    trim = ["ffmpeg", "-v", "error", "-ss", "0.8", "-i", whole, "-c", "copy", trimmed]
    subprocess.run(trim, check=True)

    redact(trimmed, tmp_path / "out.mp4")

    assert times(tmp_path / "out.mp4") == pytest.approx(np.arange(30) / 25, abs=1e-3)
    assert packets(tmp_path / "out.mp4", "a") == packets(whole, "a")[-56:]


def test_an_edit_list_with_a_cut_gives_the_frames_that_it_shows(tmp_path):
    source = pattern(tmp_path / "in.mp4", "-an -output_ts_offset 1")
    data = bytearray(source.read_bytes())
    # Its two entries become 0.4 s from the start and 0.6 s from 1.2 s, of 12,800 ticks each.
    entries = data.index(b"elst") + 12
    data[entries : entries + 24] = struct.pack(">6i", 400, 1024, 1 << 16, 600, 16384, 1 << 16)
    source.write_bytes(data)

    redact(source, tmp_path / "out.mp4")

    assert shown(tmp_path / "out.mp4") == pytest.approx(np.arange(25) / 25, abs=1e-3)


def test_frames_without_a_stamp_do_not_delay_the_rest(tmp_path):
    source = pattern(tmp_path / "in.mpg", "-s 160x48 -c:v mpeg2video -bf 2 -g 12 -an")

    redact(source, tmp_path / "out.mp4")

    assert shown(tmp_path / "out.mp4") == pytest.approx(np.arange(50) / 25, abs=1e-3)


def test_joined_streams_go_on_through_a_jump_back_and_a_new_format(tmp_path):
    other = "-s 64x48 -r 10 -flags +ildct -colorspace bt709 -color_primaries bt709 -color_trc bt709"
    parts = [pattern(tmp_path / "a.ts"), pattern(tmp_path / "b.ts", other)]
    (tmp_path / "in.ts").write_bytes(b"".join(part.read_bytes() for part in parts))

    redact(tmp_path / "in.ts", tmp_path / "out.mkv")

    stamps = shown(tmp_path / "out.mkv")
    assert len(stamps) == sum(len(times(part)) for part in parts) and min(np.diff(stamps)) > 0
    sound = ffprobe(tmp_path / "out.mkv", "-select_streams", "a", "-show_packets")["packets"]
    sound = [float(packet["pts_time"]) for packet in sound]
    assert min(np.diff(sound)) > 0 and sound[-1] == pytest.approx(stamps[-1], abs=0.3)


def test_a_change_of_size_is_scaled_to_the_first(short, tmp_path):
    sizes = [ffmpeg(short, tmp_path / f"{w}.h264", f"-vf scale={w}:-2 -crf 16") for w in (480, 640)]
    (tmp_path / "in.h264").write_bytes(b"".join(path.read_bytes() for path in sizes))

    redact(tmp_path / "in.h264", tmp_path / "out.mp4", "--mode", "fill")

    assert blacked_out(tmp_path / "out.mp4", [*PLACES[10:14]] * 2) == list(range(8))


def test_the_network_is_the_default_and_nothing_stands_in_for_it(short, tmp_path):
    folders = {"XDG_DATA_HOME": str(tmp_path), "XDG_DATA_DIRS": str(tmp_path)}
    arguments = "redact", short, tmp_path / "out.mp4", "--mode", "fill"

    done = cudavision(*arguments, env=folders)
    assert done.returncode == 1 and "cudavision get-model" in done.stderr
    assert not list(tmp_path.iterdir())

    (tmp_path / "cudavision").mkdir()
    (tmp_path / "cudavision/models").symlink_to(shared("data/models"))
    assert cudavision(*arguments, env=folders).returncode == 0
    assert blacked_out(tmp_path / "out.mp4", PLACES[10:14]) == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("in.mp4 ./in.mp4", "also the input"),
        ("in.mp4 link.mp4", "also the input"),
        ("in.mp4 out.mp4 --report in.mp4", "also the input"),
        ("in.mp4 out.mp4 --report out.mp4", "names the output"),
        ("in.mp4 out.gif", "must end in"),
        ("in.mp4 nowhere/out.mp4", "folder does not exist"),
        ("in.mp4 out.mp4 --mode none", "blur, mosaic or fill"),
        ("in.mp4 out.mp4 --set max-objects=1", "no setting"),
        ("in.mp4 out.mp4 --cascade text.mp4", "text.mp4"),
        ("in.mp4 out.mp4 --model text.mp4", "either"),
        ("missing.mp4 out.mp4", "No such file"),
        ("text.mp4 out.mp4", "no video"),
    ],
)
def test_a_mistake_changes_no_file(short, tmp_path, arguments, cause):
    (tmp_path / "in.mp4").write_bytes(short.read_bytes())
    (tmp_path / "link.mp4").symlink_to("in.mp4")
    (tmp_path / "text.mp4").write_text("No video is in here, whatever the name says.\n")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}

    done = cudavision("redact", *CASCADE, *arguments.split(), cwd=tmp_path)

    assert done.returncode in (1, 2) and cause in done.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_full_disk_leaves_the_earlier_output(short, tmp_path):
    (tmp_path / "out.mp4").write_text("earlier")

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    done = cudavision("redact", short, tmp_path / "out.mp4", *CASCADE, preexec_fn=limit)

    assert done.returncode == 1 and "File too large" in done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_terminal_shows_progress_and_a_signal_leaves_nothing(video, tmp_path):
    endless = tmp_path / "endless.h264"
    endless.write_bytes(ffmpeg(video, endless, "-c copy").read_bytes() * 1000)
    screen, terminal = os.openpty()
    command = [COMMAND, "redact", endless, tmp_path / "out.mp4", *CASCADE]

    with subprocess.Popen(command, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while b" left" not in shown:
            shown += os.read(screen, 1000)
        process.terminate()

    assert process.returncode == -signal.SIGTERM
    assert list(tmp_path.iterdir()) == [endless]

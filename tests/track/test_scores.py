"""cudavisiontrack against the labels of PETS09-S2L1, whose video is vtest.avi.

`pytest -s` prints the scores.
"""

import collections
import runpy

import numpy as np

import clips
from paths import shared
from pipelines import Gst, GstVideo, Pipeline, Result

TRACKS = shared("data/tracks")
SCORER = runpy.run_path(str(shared("tools/score_tracks.py")))
TRUTH = SCORER["read_truth"]((TRACKS / "vtest-1-400.gt.txt").read_text().splitlines())
WIDTH, HEIGHT, FPS = 768, 576, 10
PLACES = (0.3, 0.5, 0.6)
LINES = "; ".join(f"{x}={x},0 {x},1" for x in PLACES)
TRACKER = f'cudavisiontrack lines="{LINES}"'


def by_id(result):
    return dict(zip((o["track-id"] for o in result.objects), result.boxes, strict=True))


def count_true_crossings():
    crossings, last = collections.Counter(), {}
    for people in TRUTH.values():
        for person, (x, _, width, _) in people.items():
            now = (x + width / 2) / WIDTH
            for place in PLACES:
                if (last.get(person, now) < place) != (now < place):
                    crossings[str(place), "backward" if now < place else "forward"] += 1
            last[person] = now
    return crossings


def check(pipeline, log, least_mota, least_idf1):
    pipeline.finish()
    scores = SCORER["score"](TRUTH, log)
    true = count_true_crossings()
    found = collections.Counter(
        (m["line"], m["direction"]) for m in pipeline.posted("line-crossed")
    )
    errors = (true - found).total() + (found - true).total()
    print(scores, f"{errors} errors in {true.total()} crossings")

    assert scores["MOTA"] >= least_mota
    assert scores["IDF1"] >= least_idf1
    assert errors <= true.total() / 10


def test_motion_regions_with_all_defaults():
    with Pipeline(f"cudabgfg ! {TRACKER}", fps=FPS) as pipeline:
        log = [by_id(pipeline.push(frame)) for frame in clips.vtest(len(TRUTH))]
        check(pipeline, log, 62, 60)


def push_detections(pipeline, index, rows):
    buffer = Gst.Buffer.new()
    buffer.pts, buffer.duration = index * Gst.SECOND // FPS, Gst.SECOND // FPS
    for _, _, x, y, width, height, confidence, *_ in rows:
        box = (max(round(value), 0) for value in (x - 1, y - 1, width, height))
        roi = GstVideo.buffer_add_video_region_of_interest_meta(buffer, "person", *box)
        roi.add_param(Gst.Structure.new_from_string(f"detection,confidence=(double){confidence}"))
    pipeline["in"].emit("push-buffer", buffer)
    return Result(pipeline["out"].emit("pull-sample"))


def test_a_neural_detectors_boxes():
    rows = np.loadtxt(TRACKS / "vtest-1-400.detections.txt", delimiter=",")
    caps = f"video/x-raw,format=GRAY8,width={WIDTH},height={HEIGHT},framerate={FPS}/1"
    with Pipeline(TRACKER) as pipeline:
        pipeline["in"].props.caps = Gst.Caps.from_string(caps)
        log = [by_id(push_detections(pipeline, i, rows[rows[:, 0] == i + 1])) for i in TRUTH]
        check(pipeline, log, 62, 55)

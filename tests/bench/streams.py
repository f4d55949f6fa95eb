"""Many cameras in one process, beside decoding alone."""

from dataclasses import dataclass

from cases import FOLLOWER, GPU, SETTLED, TRACKER, Result
from frames import Frames
from program import Program

ON_GPU = "video/x-raw(memory:CUDAMemory)"
CHAINS = {
    "decode": ("decoding alone", "identity"),
    "analyse": ("KNN, and faces in motion", f"cudabgfg ! {FOLLOWER}"),
    "track": ("adaptive, objects, tracks", f"cudabgfg method=adaptive trigger=objects ! {TRACKER}"),
}


@dataclass(frozen=True)
class Streams:
    count: int
    width: int
    height: int
    title: str
    chain: str
    decodes: bool = True

    def source(self, program: Program) -> str:
        clip, _, length = SETTLED
        if self.decodes:
            path = Frames(clip, self.width, self.height, 0, length).h264(program.folder)
            return f'filesrc location="{path}" ! qtdemux ! h264parse ! nvh264dec ! {ON_GPU}'
        picture = f"video/x-raw,format=NV12,width={self.width},height={self.height}"
        return (
            f"videotestsrc num-buffers=1 ! {picture} ! cudaupload ! {ON_GPU} "
            f"! imagefreeze num-buffers={length}"
        )


CASES = {
    **{f"streams/{name}/1080p": Streams(32, 1920, 1080, *work) for name, work in CHAINS.items()},
    **{f"streams/{name}/360p": Streams(128, 640, 360, *work) for name, work in CHAINS.items()},
    "streams/still/360p": Streams(128, 640, 360, "KNN, no decoder", "cudabgfg", decodes=False),
}


def measure(name: str, program: Program) -> Result:
    if reason := program.obstacle(GPU):
        return {"skipped": reason}
    case = CASES[name]
    (result,) = program.run("--streams", str(case.count), f"{case.source(program)} ! {case.chain}")
    return result

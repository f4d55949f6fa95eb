"""The benchmark's results as Markdown tables."""

from collections.abc import Iterator

import streams
from cases import OTHER_SIZES, WORKS, Result
from peers import TITLES

Results = dict[str, Result]
Row = list[str]

GROUP_TITLES = {"cuda": "", "pool": ", from system memory", "pageable": ", from pageable memory"}


def milliseconds(value: float) -> str:
    return f"{value:.3f}" if value < 1 else f"{value:.2f}" if value < 10 else f"{value:.1f}"


def typical_ms(result: Result) -> float:
    """The mean, or the median of a stated figure, which has no other."""
    return result.get("mean_ms", result["median_ms"])


def timed(results: Results, size: str) -> Iterator[tuple[str, str, Result]]:
    for name, result in results.items():
        group, work, its_size = name.split("/")
        if its_size == size and "median_ms" in result:
            yield group, work, result


def element_rows(results: Results) -> Iterator[Row]:
    yield ["1080p", "Mean, ms", "Median", "99th percentile", "MiB"]
    for group, work, result in timed(results, "1080p"):
        if group in GROUP_TITLES:
            times = [milliseconds(result[key]) for key in ("mean_ms", "median_ms", "p99_ms")]
            title = WORKS[work].title + GROUP_TITLES[group]
            yield [title, *times, f"{result['device_mib']:.0f}"]


def size_rows(results: Results) -> Iterator[Row]:
    yield ["Other sizes", "Size", "Mean, ms", "MiB", "Times 1080p"]
    for size in OTHER_SIZES:
        for group, work, result in timed(results, size):
            row = [WORKS[work].title, size, milliseconds(result["mean_ms"])]
            row += [f"{result['device_mib']:.0f}", ""]
            if base := results.get(f"{group}/{work}/1080p", {}).get("mean_ms"):
                row[-1] = f"{result['mean_ms'] / base:.2f}"
            yield row


def peer_rows(results: Results) -> Iterator[Row]:
    yield ["1080p, mean ms (\\* stated median)", *TITLES.values()]
    cells = {
        (group, work): milliseconds(typical_ms(result)) + ("\\*" if "stated" in result else "")
        for group, work, result in timed(results, "1080p")
    }
    for name, work in WORKS.items():
        row = [cells.get((group, name), "") for group in TITLES]
        if any(row[1:]):
            yield [work.title, *row]


def stream_rows(results: Results) -> Iterator[Row]:
    speed = ["Frames/s", "Cameras at 30/s", "Of decoding", "Busy cores"]
    yield ["Streams", *speed, "Start-up, s", "Host, MiB", "GPU, MiB"]
    for name, case in streams.CASES.items():
        result = results.get(name, {})
        if not (rate := result.get("frames_per_second")):
            continue
        decoding = results.get(f"streams/decode/{case.height}p", {}).get("frames_per_second")
        share = f"{rate / decoding:.0%}" if decoding and case.decodes else ""
        row = [f"{case.count} of {case.height}p, {case.title}", f"{rate:.0f}", f"{rate // 30:.0f}"]
        row += [share, *(f"{result[key]:.1f}" for key in ("busy_cores", "start_seconds"))]
        yield row + [f"{result[key]:.0f}" for key in ("resident_mib", "device_mib")]


def command_rows(results: Results) -> Iterator[Row]:
    yield ["Job", "Program", "Size", "Frames", "Frames/s", "CPU ms a frame"]
    for name, result in results.items():
        if seconds := result.get("wall_seconds"):
            frames = result["frames"]
            cost = milliseconds(1000 * result["cpu_seconds"] / frames)
            yield [*name.split("/"), str(frames), f"{frames / seconds:.0f}", cost]


def crowd_rows(results: Results) -> Iterator[Row]:
    yield ["Tracking", "Mean, ms", "Median"]
    for group, work, result in timed(results, "1080p"):
        if group == "crowd":
            times = [milliseconds(result[key]) for key in ("mean_ms", "median_ms")]
            yield [f"{work.replace('-', ' ')} objects", *times]


def soak_rows(results: Results) -> Iterator[Row]:
    yield ["Frames", "Host, MiB", "Device, MiB"]
    for result in results.values():
        for index, host in enumerate(result.get("host_mib", [])):
            frames = result["frames"] * (index + 1) // len(result["host_mib"])
            yield [str(frames), f"{host:.1f}", f"{result['device_mib'][index]:.0f}"]


def kernel_rows(results: Results) -> Iterator[Row]:
    yield ["Case", "Kernel", "µs", "Share", "Of peak memory rate", "Of peak instruction rate"]
    for name, result in results.items():
        title = WORKS[name.split("/")[1]].title if "kernels" in result else ""
        for kernel in result.get("kernels", []):
            shares = [f"{kernel[key]:.0%}" for key in ("share", "memory_peak", "issue_peak")]
            yield [title, f"`{kernel['kernel']}`", f"{kernel['microseconds']:.1f}", *shares]
            title = ""


def unmeasured_rows(results: Results) -> Iterator[Row]:
    yield ["Not measured", "Reason"]
    for name, result in results.items():
        if reason := result.get("error", result.get("skipped")):
            yield [name, reason]


def markdown(results: Results) -> str:
    tables = []
    for make in (
        element_rows,
        size_rows,
        peer_rows,
        stream_rows,
        crowd_rows,
        command_rows,
        soak_rows,
        kernel_rows,
        unmeasured_rows,
    ):
        head, *rows = make(results)
        if rows:
            lines = [head, ["---"] * len(head), *rows]
            tables.append("".join(f"| {' | '.join(line)} |\n" for line in lines))
    return "\n".join(tables)

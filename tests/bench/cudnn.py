"""The face network alone in PyTorch with cuDNN, as a peer. It needs the torch and onnx packages."""

import time
from collections.abc import Callable
from pathlib import Path

import onnx
import torch
from onnx import helper, numpy_helper
from torch.nn import functional

# These only lay the outputs out, which the peer is spared.
LAYOUT = ("Transpose", "Reshape")
OPERATORS: dict[str, Callable[..., torch.Tensor]] = {
    "Add": torch.add,
    "MaxPool": lambda x: functional.max_pool2d(x, 2),
    "Relu": torch.relu,
    "Resize": lambda x, *_: functional.interpolate(x, scale_factor=2),
    "Sigmoid": torch.sigmoid,
    **dict.fromkeys(LAYOUT, lambda x, *_: x),
}


def load(model: Path, like: torch.Tensor) -> Callable[[torch.Tensor], dict[str, torch.Tensor]]:
    """The network as a function of a picture, on the device and with the type of `like`."""
    graph = onnx.load(str(model)).graph
    weights = {t.name: torch.tensor(numpy_helper.to_array(t)).to(like) for t in graph.initializer}

    def run(picture: torch.Tensor) -> dict[str, torch.Tensor]:
        values = {**weights, graph.input[0].name: picture}
        for node in graph.node:
            inputs = [values.get(name) for name in node.input]
            if node.op_type == "Conv":
                given = {a.name: helper.get_attribute_value(a) for a in node.attribute}
                values[node.output[0]] = functional.conv2d(
                    *inputs,
                    stride=given["strides"],
                    padding=given["pads"][:2],
                    groups=given["group"],
                )
            else:
                values[node.output[0]] = OPERATORS[node.op_type](*inputs)
        return {output.name: values[output.name] for output in graph.output}

    return run


def time_layout(model: Path, picture: torch.Tensor, count: int) -> list[float]:
    network = load(model, picture)
    graph = torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(3):  # cuDNN tries its algorithms
            network(picture)
    torch.cuda.synchronize()
    with torch.cuda.graph(graph):
        network(picture)

    milliseconds = []
    for _ in range(count):
        start = time.perf_counter()
        graph.replay()
        torch.cuda.synchronize()
        milliseconds.append((time.perf_counter() - start) * 1000)
    return milliseconds


def time_network(model: Path, width: int, height: int, count: int) -> list[float]:
    """Milliseconds of each run in 16-bit floats, in the faster of the two memory layouts."""
    torch.backends.cudnn.benchmark = True
    size = (1, 3, height + -height % 32, width + -width % 32)
    picture = torch.rand(size, device="cuda", dtype=torch.float16) * 255
    layouts = (picture, picture.contiguous(memory_format=torch.channels_last))
    return min((time_layout(model, layout, count) for layout in layouts), key=sum)

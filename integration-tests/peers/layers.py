"""Times single convolutions with bias and ReLU in the fastest peer for the device.

usage: layers.py gpu|cpu BATCH LAYER...

A layer is precision,size,inputs,outputs,kernel,stride,groups, padded by half the kernel. Output:
the peer's name, the copy bandwidth in bytes a second, then for each layer the seconds for the
whole layer and for the convolution alone.
"""

import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Layer:
    precision: str
    size: int
    inputs: int
    outputs: int
    kernel: int
    stride: int
    groups: int

    @classmethod
    def parse(cls, text: str) -> Self:
        precision, *numbers = text.split(",")
        return cls(precision, *map(int, numbers))

    def input_shape(self, batch: int) -> tuple[int, ...]:
        return (batch, self.inputs, self.size, self.size)

    def weights_shape(self) -> tuple[int, ...]:
        return (self.outputs, self.inputs // self.groups, self.kernel, self.kernel)


def gpu_seconds(work: Callable[[], object], calls: int = 20) -> float:
    """Replays a CUDA graph, so that Python's overhead does not count against the peer."""
    import torch

    work()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(calls):
            work()
    samples = []
    for _ in range(7):
        torch.cuda.synchronize()
        start = time.perf_counter()
        graph.replay()
        torch.cuda.synchronize()
        samples.append((time.perf_counter() - start) / calls)
    return statistics.median(samples[2:])


def cudnn(layer: Layer, batch: int) -> tuple[float, float]:
    """The better of both memory layouts, after cuDNN's own search."""
    import torch

    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = layer.precision != "fp32"
    dtype = torch.float16 if layer.precision == "fp16" else torch.float32

    def times(layout: torch.memory_format) -> tuple[float, float]:
        x, w = (
            torch.randn(shape, device="cuda", dtype=dtype).contiguous(memory_format=layout)
            for shape in (layer.input_shape(batch), layer.weights_shape())
        )
        bias = torch.randn(layer.outputs, device="cuda", dtype=dtype)
        settings = (layer.stride, layer.kernel // 2, 1, layer.groups)
        return (
            gpu_seconds(lambda: torch.conv2d(x, w, bias, *settings).relu_()),
            gpu_seconds(lambda: torch.conv2d(x, w, None, *settings)),
        )

    last, first = times(torch.channels_last), times(torch.contiguous_format)
    return min(last[0], first[0]), min(last[1], first[1])


def onnx_runtime(layer: Layer, batch: int) -> tuple[float, float]:
    """The second time leaves out layout changes, which a network pays only at its ends."""
    import onnxruntime
    from onnx import TensorProto, helper, numpy_helper

    random = np.random.default_rng(0)
    constants = [
        numpy_helper.from_array(random.standard_normal(shape, np.float32), name)
        for name, shape in (("w", layer.weights_shape()), ("b", (layer.outputs,)))
    ]
    settings = {"strides": [layer.stride] * 2, "pads": [layer.kernel // 2] * 4}
    graph = helper.make_graph(
        [
            helper.make_node("Conv", ["x", "w", "b"], ["sum"], group=layer.groups, **settings),
            helper.make_node("Relu", ["sum"], ["y"]),
        ],
        "layer",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, layer.input_shape(batch))],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, None)],
        constants,
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    x = random.standard_normal(layer.input_shape(batch), np.float32)
    with tempfile.TemporaryDirectory() as folder:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = os.cpu_count()
        options.enable_profiling = True
        options.profile_file_prefix = f"{folder}/profile"
        session = onnxruntime.InferenceSession(model.SerializeToString(), options)
        for _ in range(7):
            session.run(None, {"x": x})
        events = json.loads(Path(session.end_profiling()).read_text())
    runs = [e["dur"] for e in events if e["name"] == "model_run"]
    kernels = [e["dur"] for e in events if "Conv" in e.get("args", {}).get("op_name", "")]
    return statistics.median(runs[2:]) * 1e-6, statistics.median(kernels[2:]) * 1e-6


def main(device: str, batch: str, *layers: str) -> None:
    if device == "gpu":
        import torch

        print(f"PyTorch {torch.__version__} with cuDNN {torch.backends.cudnn.version()}")
        source, target = torch.rand(2, 1 << 28, device="cuda")
        # A copy kernel is faster than the copy engine that a captured `copy_` would use.
        print(2 * source.nbytes / gpu_seconds(lambda: torch.neg(source, out=target), calls=5))
    else:
        import onnxruntime

        print(f"ONNX Runtime {onnxruntime.__version__}")
        print("NaN")
    measure = cudnn if device == "gpu" else onnx_runtime
    for layer in layers:
        print(*measure(Layer.parse(layer), int(batch)), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

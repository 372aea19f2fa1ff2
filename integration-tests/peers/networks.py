"""Exports torchvision's networks, and times them in the fastest peer for the device.

usage: networks.py gpu|cpu BATCH FOLDER NAME...

FOLDER gets each network as ONNX, one input, and PyTorch's result for it. Output: the peer's name,
then images a second for each network in fp32 and, on a GPU, in fp16.
"""

import sys
import timeit
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torchvision
from export_models import randomise
from layers import gpu_seconds
from torch.fx.experimental.optimization import fuse


def on_gpu(network: Any, batch: int, dtype: torch.dtype) -> float:
    """Batch norm folded, the better memory layout, replayed as a CUDA graph, with TF32 off."""
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = False
    fused = fuse(network)

    def seconds(layout: torch.memory_format) -> float:
        model = fused.to("cuda", dtype, memory_format=layout)
        x = torch.randn(batch, 3, 224, 224, device="cuda", dtype=dtype)
        x = x.contiguous(memory_format=layout)
        return gpu_seconds(lambda: model(x), calls=1)

    return batch / min(seconds(torch.channels_last), seconds(torch.contiguous_format))


def on_cpu(file: Path, row: Any, batch: int) -> float:
    """The better of whole batches and single rows."""
    import onnxruntime

    session = onnxruntime.InferenceSession(file)

    def rate(rows: int) -> float:
        feed = {"image": row.repeat(rows, 0)}
        times = timeit.repeat(lambda: session.run(None, feed), number=1, repeat=5)
        return rows / sorted(times)[2]

    return max(rate(1), rate(batch))


def main(device: str, batch: str, location: str, *names: str) -> None:
    folder = Path(location)
    folder.mkdir(parents=True, exist_ok=True)
    torch.set_grad_enabled(False)
    rows = torch.randn(2, 3, 224, 224)
    np.save(folder / "input.npy", rows[0].numpy())
    print(f"PyTorch {torch.__version__}" if device == "gpu" else "ONNX Runtime")
    for name in names:
        network = torchvision.models.get_model(name)
        randomise(network, rows)
        np.save(folder / f"{name}.npy", network.eval()(rows[:1]).numpy())
        file = folder / f"{name}.onnx"
        settings = {"input_names": ["image"], "dynamic_axes": {"image": [0]}, "dynamo": False}
        torch.onnx.export(network, (rows[:1],), file, **settings)
        if device == "gpu":
            for dtype in (torch.float32, torch.float16):
                print(on_gpu(network, int(batch), dtype))
        else:
            print(on_cpu(file, rows[:1].numpy(), int(batch)))


if __name__ == "__main__":
    main(*sys.argv[1:])

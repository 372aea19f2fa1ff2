"""Exports common networks, and on a GPU times them in PyTorch.

usage: networks.py gpu|cpu BATCH FOLDER PHOTOS NAME...

FOLDER gets each network as ONNX, its input, and PyTorch's result for the first photo. A CPU's
speed depends on the values, so its networks are timm's trained ones. Output on a GPU: the peer's
name, then for each network the images a second in fp32 and fp16, and for the first three networks
also in fp16 under torch.compile, and in TF32.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch
from decoding import reference
from export_models import for_benchmark
from layers import gpu_seconds
from torch.fx.experimental.optimization import fuse


def on_gpu(network: Any, batch: int, precision: str, compiled: bool = False) -> float:
    """Batch norm folded, the better memory layout, replayed as a CUDA graph."""
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = precision != "fp32"
    dtype = torch.float16 if precision == "fp16" else torch.float32
    fused = fuse(network)

    def rate(layout: torch.memory_format) -> float:
        model = fused.to("cuda", dtype, memory_format=layout)
        run = torch.compile(model) if compiled else model
        x = torch.randn(batch, 3, 224, 224, device="cuda", dtype=dtype)
        x = x.contiguous(memory_format=layout)
        return batch / gpu_seconds(lambda: run(x), calls=1)

    return max(rate(torch.channels_last), 0 if compiled else rate(torch.contiguous_format))


def main(device: str, batch: str, location: str, photos: str, *names: str) -> None:
    folder = Path(location)
    folder.mkdir(parents=True, exist_ok=True)
    torch.set_grad_enabled(False)
    row = reference(min(Path(photos).glob("*.jpg")).read_bytes()).float()[None]
    np.save(folder / "input.npy", row[0].numpy())
    print(f"PyTorch {torch.__version__}")
    for name in names:
        network = for_benchmark(name, row, trained=device == "cpu")
        np.save(folder / f"{name}.npy", network(row).numpy())
        file = folder / f"{name}.onnx"
        settings = {"input_names": ["image"], "dynamic_axes": {"image": [0]}, "dynamo": False}
        torch.onnx.export(network, (row,), file, **settings)
        if device == "gpu":
            modes = [("fp32", False), ("fp16", False), ("fp16", True), ("tf32", False)]
            count = 4 if name in names[:3] else 2
            print(*(on_gpu(network, int(batch), *mode) for mode in modes[:count]))


if __name__ == "__main__":
    main(*sys.argv[1:])

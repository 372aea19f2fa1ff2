"""The `mapInArrow` functions that Convoy's jobs are compared with. Each worker makes one, once."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

Work = Callable[[Any], Any]
SIGMA, SIDE = 2.0, 13
TENSOR = (3, 32, 32)


def conv_weights() -> Any:
    return np.random.default_rng(0).standard_normal((16, 3, 3, 3), np.float32)


def buffers(column: Any) -> list[Any]:
    return [value.as_buffer() for value in column]


def lists(rows: Any) -> Any:
    offsets = np.arange(len(rows) + 1, dtype=np.int32) * rows[0].size
    return pa.ListArray.from_arrays(offsets, rows.ravel())


def torch_files(column: Any) -> list[Any]:
    import torch

    return [torch.frombuffer(bytearray(file), dtype=torch.uint8) for file in buffers(column)]


def predict_with_torch(device: str, precision: str, onnx: Path) -> Work:
    """Batch norm folded, the faster memory layout, and on a GPU nvJPEG."""
    import torch
    from decoding import MEAN, STD, crop, decode
    from torch.fx.experimental.optimization import fuse

    dtype = torch.float16 if precision == "fp16" else torch.float32
    planar = precision == "fp32" and device == "cuda"
    layout = torch.contiguous_format if planar else torch.channels_last
    network = torch.load(onnx.with_suffix(".pt"), weights_only=False)
    model = fuse(network).to(device, dtype, memory_format=layout)
    mean, std = (
        torch.tensor(values, device=device, dtype=dtype).view(3, 1, 1) * 255
        for values in (MEAN, STD)
    )

    def work(column: Any) -> Any:
        batch = crop(decode(torch_files(column), device)).to(dtype, memory_format=layout)
        return lists(model((batch - mean) / std).float().cpu().numpy())

    return work


def predict_with_onnxruntime(onnx: Path) -> Work:
    import onnxruntime
    from decoding import MEAN, STD, crop, decode
    from torchvision.transforms.v2.functional import normalize

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(onnx, options)

    def work(column: Any) -> Any:
        batch = normalize(crop(decode(torch_files(column), "cpu")) / 255, MEAN, STD).numpy()
        return lists(np.stack([session.run(None, {"image": row[None]})[0] for row in batch]))

    return work


def conv2d_with_torch(device: str) -> Work:
    import torch

    weights = torch.from_numpy(conv_weights()).to(device)

    def work(column: Any) -> Any:
        rows = torch.from_numpy(column.flatten().to_numpy().reshape(-1, *TENSOR)).to(device)
        return lists(torch.conv2d(rows, weights, padding=1).relu_().cpu().numpy())

    return work


def filter_with_torch(device: str) -> Work:
    from decoding import decode
    from torchvision.transforms.v2.functional import gaussian_blur

    def work(column: Any) -> Any:
        images = [gaussian_blur(i, SIDE, SIGMA) for i in decode(torch_files(column), device)]
        pixels = [image.flip(0).permute(1, 2, 0).contiguous().cpu() for image in images]
        return pa.array([image.numpy().tobytes() for image in pixels], pa.binary())

    return work


def filter_with_opencv() -> Work:
    import cv2

    cv2.setNumThreads(1)

    def blurred(file: Any) -> Any:
        image = cv2.imdecode(np.frombuffer(file, np.uint8), cv2.IMREAD_COLOR)
        assert image is not None
        return cv2.GaussianBlur(image, (SIDE, SIDE), SIGMA).tobytes()

    return lambda column: pa.array([blurred(file) for file in buffers(column)], pa.binary())


@cache
def peer(job: str, variant: str, precision: str, onnx: Path) -> Work:
    if variant == "opencv":
        return filter_with_opencv()

    import torch

    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    torch.backends.cudnn.allow_tf32 = False
    device = "cuda" if variant == "torch-gpu" else "cpu"
    if variant == "onnxruntime":
        return predict_with_onnxruntime(onnx)
    if job == "predict":
        return predict_with_torch(device, precision, onnx)
    return conv2d_with_torch(device) if job == "conv2d" else filter_with_torch(device)

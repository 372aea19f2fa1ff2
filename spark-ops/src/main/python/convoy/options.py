"""The keywords of each function, for type checkers and editors. The jar is what checks them."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

from numpy.typing import ArrayLike

Path = str | os.PathLike[str]
Pair = int | Sequence[int]
Precision = Literal["fp32", "tf32", "fp16"]


class RowOptions(TypedDict, total=False):
    on_error: Literal["fail", "null"]


class TensorOptions(RowOptions, total=False):
    shape: Sequence[int]


class ConvOptions(TensorOptions, total=False):
    bias: ArrayLike | Path | None
    stride: Pair
    padding: Literal["valid", "same"] | Pair
    dilation: Pair
    groups: int
    transposed: bool
    output_padding: Pair
    rounding: Literal["floor", "ceil"]
    activation: str | None
    layout: Literal["chw", "hwc"]
    algorithm: Literal["auto", "indirect", "gemm", "winograd", "depthwise"]
    precision: Precision
    weight_scale: ArrayLike | Path
    weight_zero_point: ArrayLike | Path
    output_scale: float
    output_zero_point: int
    requantize: Literal["acl", "tflite", "onnx"]


class QuantizeOptions(TensorOptions, total=False):
    scale: float
    zero_point: int
    dtype: Literal["uint8", "int8"]


class PredictOptions(TensorOptions, total=False):
    preprocess: Path | Mapping[str, Any]
    output: str | Sequence[str]
    pool: Literal["none", "avg"]
    normalize: Literal["none", "l2"]
    precision: Precision


class FilterOptions(TensorOptions, total=False):
    border: Literal["reflect101", "replicate", "zero"]
    result: Literal["image", "tensor"]


class DecodeOptions(TensorOptions, total=False):
    mode: Literal["rgb", "grey", "rgba", "unchanged"]
    result: Literal["image", "tensor"]


class ResizeOptions(TensorOptions, total=False):
    size: Pair
    method: Literal["bilinear", "bicubic", "nearest"]
    crop: Pair


class ToImageOptions(TensorOptions, total=False):
    range: Sequence[float]
    argmax: bool


class EncodeOptions(RowOptions, total=False):
    format: Literal["png", "jpeg"]
    quality: int


class ImageInfoOptions(TypedDict, total=False):
    check: Literal["pixels", "header"]


class TopKOptions(TypedDict, total=False):
    activation: Literal["none", "softmax", "sigmoid"]
    labels: Sequence[str]

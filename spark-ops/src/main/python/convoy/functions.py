"""The column functions.

An input is a column, or its name: encoded images, Spark's image struct, tensors, nested arrays, or
flat arrays or ML vectors with a `shape`. Null gives null. Weights and options are checked when the
query is analysed.
"""

from __future__ import annotations

import operator
from collections.abc import Mapping
from typing import TYPE_CHECKING, Unpack

from pyspark.sql import Column
from pyspark.sql import functions as F

from convoy._arguments import option_strings, path_or_bytes
from convoy.session import require_plugin

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from convoy.options import (
        ConvOptions,
        DecodeOptions,
        EncodeOptions,
        FilterOptions,
        ImageInfoOptions,
        Path,
        PredictOptions,
        QuantizeOptions,
        ResizeOptions,
        RowOptions,
        ToImageOptions,
        TopKOptions,
    )


def conv2d(
    input: Column | str, weights: ArrayLike | Path, **options: Unpack[ConvOptions]
) -> Column:
    """Convolves each row with weights [outputs, inputs, height, width], giving a tensor."""
    return _call("conv2d", options, input, _constant(weights))


def depthwise_conv2d(
    input: Column | str, weights: ArrayLike | Path, **options: Unpack[ConvOptions]
) -> Column:
    """Filters each channel on its own, with weights [channels * multiplier, 1, height, width]."""
    return _call("depthwise_conv2d", options, input, _constant(weights))


def quantize(input: Column | str, **options: Unpack[QuantizeOptions]) -> Column:
    """Gives a quantised tensor: clamp(round(x / scale) + zero_point), ties to even."""
    return _call("quantize", options, input)


def dequantize(input: Column | str, **options: Unpack[RowOptions]) -> Column:
    """Turns a quantised tensor back into floats."""
    return _call("dequantize", options, input)


def predict(input: Column | str, model: Path | bytes, **options: Unpack[PredictOptions]) -> Column:
    """Runs an ONNX model on each row. Images need `preprocess`.

    The result is an array where only its first axis can exceed 1, and otherwise a tensor; several
    outputs give a struct of those.
    """
    return _call("predict", options, input, _constant(model))


def filter(
    input: Column | str, kernel: str | ArrayLike, **options: Unpack[FilterOptions]
) -> Column:
    """Correlates each channel with a 2-D array, or with a named kernel such as "gaussian:2.0"."""
    return _call("filter", options, input, _constant(kernel))


def decode(input: Column | str, **options: Unpack[DecodeOptions]) -> Column:
    """Turns an image file's bytes into Spark's image struct, or into a tensor."""
    return _call("decode", options, input)


def resize(input: Column | str, **options: Unpack[ResizeOptions]) -> Column:
    """Resizes an image to `size`, its shorter side or (height, width), as Pillow does."""
    return _call("resize", options, input)


def to_image(tensor: Column | str, **options: Unpack[ToImageOptions]) -> Column:
    """Turns a tensor into an image, or with `argmax` into a mask of classes."""
    return _call("to_image", options, tensor)


def encode(image: Column | str, **options: Unpack[EncodeOptions]) -> Column:
    """Gives the bytes of a PNG or JPEG file."""
    return _call("encode", options, image)


def top_k(scores: Column | str, k: int, **options: Unpack[TopKOptions]) -> Column:
    """The k highest scores, as array<struct<index, label, score>>."""
    return _call("top_k", options, scores, F.lit(operator.index(k)))


def image_info(input: Column | str, **options: Unpack[ImageInfoOptions]) -> Column:
    """An image file's format, size, channels and bits, or why it cannot be read."""
    return _call("image_info", options, input)


def model_info(model: Path | bytes) -> Column:
    """The names and shapes of an ONNX model's inputs, outputs and other tensors."""
    return _call("model_info", {}, _constant(model))


def _constant(source: Path | ArrayLike | Column) -> Column:
    return source if isinstance(source, Column) else F.lit(path_or_bytes(source))


def _call(name: str, options: Mapping[str, object], *arguments: Column | str) -> Column:
    require_plugin()
    entries = [F.lit(text) for entry in option_strings(options).items() for text in entry]
    last = [F.create_map(*entries)] if entries else []
    return F.call_function(f"convoy_{name}", *arguments, *last)

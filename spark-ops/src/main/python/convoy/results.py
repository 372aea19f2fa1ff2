"""From results to NumPy and Pillow."""

from __future__ import annotations

import io
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from pyspark.ml.functions import vector_to_array
from pyspark.ml.linalg import VectorUDT
from pyspark.sql import DataFrame, Row
from pyspark.sql import functions as F

if TYPE_CHECKING:
    import pyarrow
    from PIL import Image

# Spark's image struct is BGR(A).
_CHANNEL_ORDER = {1: [0], 3: [2, 1, 0], 4: [2, 1, 0, 3]}


def to_numpy(result: object) -> NDArray[Any]:
    """One result as an array, or a DataFrame of one column as an array with a row for each row.

    A tensor keeps its shape, and a quantised one its integers. An image is [height, width,
    channels] in RGB(A) order, or [height, width] if grey. A result may come from `collect`,
    `toPandas` or `toArrow`. A DataFrame is collected through Arrow, which is far quicker.
    """
    if isinstance(result, DataFrame):
        if len(result.columns) != 1:
            raise ValueError(f"Expected a DataFrame of one column, not {result.columns}")
        if isinstance(result.schema[0].dataType, VectorUDT):
            result = result.toDF("vector").select(vector_to_array(F.col("vector")))
        return _stack(result.toArrow().column(0))
    value = _unwrap(result)
    if not isinstance(value, Mapping):
        # A row's floats were float32 before Python widened them; an ML vector's were not.
        return np.array(value, np.float32 if isinstance(value, list) else None)
    fields = {name: _unwrap(value[name]) for name in _fields_of(value)}
    if "nChannels" in fields:
        return _pixels(**fields)
    if "dtype" in fields:
        return np.frombuffer(fields["data"], fields["dtype"]).reshape(fields["shape"]).copy()
    return np.array(fields["data"], np.float32).reshape(fields["shape"])


def to_pil(image: object) -> Image.Image:
    """An image struct, or the bytes that `encode` gives, as a Pillow image."""
    from PIL import Image

    value = _unwrap(image)
    if isinstance(value, bytes | bytearray):
        return Image.open(io.BytesIO(value))
    if not isinstance(value, Mapping) or "nChannels" not in value:
        raise TypeError("Expected an image or its encoded bytes; to_image makes one of a tensor")
    return Image.fromarray(to_numpy(value))


def _unwrap(value: Any) -> Any:
    """Takes off the outer layer of a Row or an Arrow scalar, without visiting elements."""
    if value is None or not getattr(value, "is_valid", True):
        raise ValueError("The result is null. Leave such rows out first, with isNotNull()")
    if isinstance(value, Row):
        return value.asDict()
    if hasattr(value, "as_py") and not isinstance(value, Mapping):
        is_list = hasattr(value, "values")
        return value.values.to_numpy(zero_copy_only=False) if is_list else value.as_py()
    return value


def _fields_of(struct: Mapping[str, Any]) -> tuple[str, ...]:
    image = ("height", "width", "nChannels", "data")
    for names in (image, ("shape", "data", "dtype"), ("shape", "data")):
        if set(names) <= set(struct):
            return names
    raise TypeError(f"Expected a tensor or an image, not a struct of {list(struct)}: pick a field")


def _pixels(height: int, width: int, nChannels: int, data: bytes) -> NDArray[np.uint8]:
    if nChannels not in _CHANNEL_ORDER:
        raise ValueError(f"Expected an image of 1, 3 or 4 channels, not {nChannels}")
    stored = np.frombuffer(data, np.uint8).reshape(height, width, nChannels)
    pixels = np.stack([stored[..., channel] for channel in _CHANNEL_ORDER[nChannels]], axis=-1)
    return pixels[..., 0] if nChannels == 1 else pixels


def _stack(column: pyarrow.ChunkedArray) -> NDArray[Any]:
    rows = [to_numpy(value) for value in column]
    shapes = {row.shape for row in rows}
    if len(shapes) > 1:
        raise ValueError(
            f"The rows differ in shape ({min(shapes)}, {max(shapes)}): "
            "resize them, or call to_numpy on each value of toArrow().column(0)"
        )
    return np.stack(rows) if rows else np.empty(0, np.float32)

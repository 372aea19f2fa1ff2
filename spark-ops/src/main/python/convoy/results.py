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
_NULL = "A result is null. Leave such rows out first, with isNotNull()"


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
        raise ValueError(_NULL)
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
    """Arrays and tensors are converted a column at a time, not a row at a time."""
    import pyarrow.compute
    from pyarrow import types

    if column.null_count:
        raise ValueError(_NULL)
    if len(column) == 0:
        return np.empty(0, np.float32)
    if types.is_primitive(column.type):
        values: NDArray[Any] = column.to_numpy()
        return values if values.flags.writeable else values.copy()
    if types.is_list(column.type) or types.is_large_list(column.type):
        (length,) = _common(pyarrow.compute.list_value_length(column).to_numpy()[:, None])
        values = _stack(pyarrow.compute.list_flatten(column))
        return values.reshape(len(column), length, *values.shape[1:])
    if types.is_struct(column.type) and [field.name for field in column.type] == ["shape", "data"]:
        shapes, data = column.flatten()
        shape = _common(_stack(shapes))
        return _stack(data).reshape(len(column), *shape)
    rows = [to_numpy(value) for value in column]
    _common(np.array([np.atleast_3d(row).shape for row in rows]))
    return np.stack(rows)


def _common(shapes: NDArray[Any]) -> list[int]:
    others = shapes[(shapes != shapes[0]).any(axis=1)]
    if len(others):
        raise ValueError(
            f"The rows differ in shape ({shapes[0].tolist()} and {others[0].tolist()}): "
            "resize them, or call to_numpy on each value of toArrow().column(0)"
        )
    return [int(extent) for extent in shapes[0]]

"""From Python values to the constants that the SQL functions take."""

import io
import json
import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from convoy.options import Path


def path_or_bytes(source: Path | ArrayLike) -> str | bytes:
    """An array travels whole, as the bytes of a .npy file."""
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    if isinstance(source, bytes | bytearray):
        return bytes(source)
    array = np.asarray(source)
    if array.dtype.kind not in "fiub":
        raise TypeError(f"Expected a path or an array of numbers, not {type(source).__name__}")
    file = io.BytesIO()
    np.save(file, array.astype(np.float32, order="C") if array.dtype.kind == "f" else array)
    return file.getvalue()


def option_strings(options: Mapping[str, object]) -> dict[str, str]:
    """None stands for the default."""
    return {name: _text(value) for name, value in options.items() if value is not None}


def _text(value: object) -> str:
    if isinstance(value, str | os.PathLike):
        return os.fspath(value)
    return json.dumps(value, default=_plain)


def _plain(value: object) -> Any:
    array = np.asarray(value)
    if array.dtype == object and array.ndim == 0:
        raise TypeError(f"An option cannot be a {type(value).__name__}")
    return array.tolist()

"""Saves photos in several formats, and times Pillow and OpenCV on them, on one thread.

usage: files.py PHOTOS FOLDER

Output, for each case: decode or encode, the file in FOLDER, the format to encode, then the
milliseconds of processor time that Pillow and OpenCV take.
"""

import importlib
import io
import sys
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

cv2: Any = importlib.import_module("cv2")

TURNED = Image.Exif()
TURNED[0x0112] = 6
FORMS: dict[str, dict[str, Any]] = {
    "baseline.jpg": {"quality": 92},
    "turned.jpg": {"quality": 92, "exif": TURNED},
    "progressive.jpg": {"quality": 92, "progressive": True},
    "plain.png": {"compress_level": 3},
    "lossy.webp": {"method": 1},
    "lzw.tif": {"compression": "tiff_lzw"},
}


def mosaic(photos: list[Path]) -> Image.Image:
    """12 megapixels."""
    whole = Image.new("RGB", (4000, 3000))
    for i in range(100):
        tile = Image.open(photos[i % len(photos)]).resize((400, 300))
        whole.paste(tile, (i % 10 * 400, i // 10 * 300))
    return whole


def report(case: str, *peers: Callable[[], object]) -> None:
    times = (min(timeit.repeat(peer, timer=time.thread_time, number=1, repeat=3)) for peer in peers)
    print(case, *(1000 * seconds for seconds in times))


def time_decoding(file: Path) -> None:
    data = file.read_bytes()
    report(
        f"decode {file.name} -",
        lambda: ImageOps.exif_transpose(Image.open(io.BytesIO(data)), in_place=True),
        lambda: cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR),
    )


def time_encoding(file: Path, form: str) -> None:
    image, array = Image.open(file).copy(), cv2.imread(str(file))
    report(
        f"encode {file.name} {form}",
        lambda: image.save(io.BytesIO(), form, quality=95),
        lambda: cv2.imencode(f".{form}", array),
    )


def main(source: Path, folder: Path) -> None:
    cv2.setNumThreads(1)
    photos = sorted(source.glob("*.jpg"))
    samples = {"small": Image.open(photos[0]).resize((500, 333)), "large": mosaic(photos)}
    for size, image in samples.items():
        for name, options in FORMS.items():
            image.save(folder / f"{size}-{name}", **options)
            time_decoding(folder / f"{size}-{name}")
        for form in ("png", "jpeg"):
            time_encoding(folder / f"{size}-plain.png", form)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))

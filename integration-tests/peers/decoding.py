"""Times torchvision from JPEG bytes to normalised 224x224 tensors: nvJPEG, or libjpeg-turbo.

usage: decoding.py cuda|cpu PHOTOS FOLDER SET...

FOLDER gets each set's files, and the channel means of Pillow's tensors for them. Output: the peer's
name, then for each set the images a second, and the same for decoding alone.
"""

import io
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torchvision
from PIL import Image
from torchvision.io import ImageReadMode, decode_jpeg
from torchvision.transforms.v2 import functional

MEAN, STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]


def reference(file: bytes) -> Any:
    """The tensor that a model trained with torchvision expects."""
    image = functional.center_crop(
        functional.resize(Image.open(io.BytesIO(file)).convert("RGB"), [256]), [224]
    )
    return functional.normalize(functional.pil_to_tensor(image).double() / 255, MEAN, STD)


def decode(files: list[Any], device: str) -> Any:
    return decode_jpeg(files, mode=ImageReadMode.RGB, device=device)


def crop(images: list[Any]) -> Any:
    return torch.stack([functional.center_crop(functional.resize(i, [256]), [224]) for i in images])


def saved(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "jpeg", quality=90, subsampling="4:2:0")
    return file.getvalue()


def mosaic(photos: list[Image.Image]) -> Image.Image:
    """12 megapixels with as much detail as the photos have."""
    canvas = Image.new("RGB", (4000, 3000))
    for i in range(100):
        canvas.paste(photos[i % len(photos)].resize((400, 300)), (i % 10 * 400, i // 10 * 300))
    return canvas


def files_of(name: str, photos: list[bytes]) -> list[bytes]:
    images: list[Image.Image] = [Image.open(io.BytesIO(file)).convert("RGB") for file in photos]
    if name == "12-megapixel":
        return [saved(mosaic(images[i:] + images[:i])) for i in range(4)]
    return photos if name == "photos" else [saved(image) for image in images]


def rate(work: Callable[[], Any], count: int, device: str) -> float:
    seconds = []
    for _ in range(4):
        start = time.perf_counter()
        work()
        if device == "cuda":
            torch.cuda.synchronize()
        seconds.append(time.perf_counter() - start)
    return count / min(seconds)


def measure(files: list[bytes], device: str) -> str:
    batch = [torch.frombuffer(bytearray(file), dtype=torch.uint8) for file in files * 3]

    def whole() -> Any:
        return functional.normalize(crop(decode(batch, device)) / 255, MEAN, STD)

    alone = rate(lambda: decode(batch, device), len(batch), device)
    return f"{rate(whole, len(batch), device)} {alone}"


def main(device: str, photos: str, folder: str, *names: str) -> None:
    print(f"torchvision {torchvision.__version__}")
    originals = [path.read_bytes() for path in sorted(Path(photos).glob("*.jpg"))]
    for name in names:
        files = files_of(name, originals)
        Path(folder, name).mkdir(parents=True, exist_ok=True)
        for i, file in enumerate(files):
            Path(folder, name, f"{i}.jpg").write_bytes(file)
        means = torch.stack([reference(file).mean((1, 2)) for file in files])
        np.save(Path(folder, f"{name}.npy"), means.float().numpy())
        print(measure(files, device))


if __name__ == "__main__":
    main(*sys.argv[1:])

"""The image functions against Pillow, on files as people save them."""

import io
import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps

import convoy
from support import HOME

FORMS = Path(os.environ.get("CONVOY_TEST_DATA", HOME / "../shared/data"), "image-forms").resolve()
# Pillow does not apply the transparent colour of a grey PNG that is not 8 bits deep.
KEYED_GREY = {"pngsuite/tbbn0g04.png", "pngsuite/tbwn0g16.png"}
# Only some JDKs decode arithmetic coding, or interpolate chroma that is halved in height alone.
BY_JDK = ("testimgari", "440", "2x2_2x1_1x2")


def rgba(image):
    return np.frombuffer(image.data, np.uint8).reshape(image.height, -1, 4)[..., [2, 1, 0, 3]]


def as_pillow_reads(path):
    image = ImageOps.exif_transpose(Image.open(path))
    if image.mode == "I;16":  # Pillow would clip it.
        image = Image.fromarray(np.uint8(np.round(np.asarray(image) / 257)))
    return np.asarray(image.convert("RGBA"), int)


@pytest.mark.skipif(not FORMS.exists(), reason="No outside test data")
def test_every_file_that_pillow_reads_gives_its_pixels(spark):
    index = [line.split("\t") for line in (FORMS / "INDEX.tsv").read_text().splitlines()]
    unchecked = {fields[0] for fields in index if fields[-1] == "ok"}
    rows = convoy.read_images(spark, FORMS).select(
        "relative_path",
        convoy.image_info("content").bits,
        convoy.decode("content", mode="rgba", on_error="null"),
    )
    for name, bits, image in rows.toLocalIterator():
        if name in unchecked and not any(part in name for part in BY_JDK):
            error = abs(rgba(image) - as_pillow_reads(FORMS / name))
            if name.endswith(".webp") and b"VP8 " in (FORMS / name).read_bytes():
                assert error[..., :3].mean() < 1.2 and not error[..., 3].any(), name
            else:
                # Pillow truncates 16-bit colour where Convoy rounds.
                assert error[..., : 3 if name in KEYED_GREY else 4].max() <= (bits > 8), name
        unchecked.discard(name)
    assert not unchecked


@pytest.mark.parametrize("quality", [30, 95])
def test_a_resized_photo_is_saved_as_pillow_saves_it(photos, quality):
    resized = convoy.resize("content", size=[30, 44], method="bicubic")
    png, jpeg = convoy.encode(resized), convoy.encode(resized, format="jpeg", quality=quality)
    original, *files = (
        Image.open(io.BytesIO(x)) for x in photos.select("content", png, jpeg).first()
    )

    expected = original.resize((44, 30), Image.Resampling.BICUBIC)
    expected.save(saved := io.BytesIO(), "jpeg", quality=quality)
    assert np.array_equal(files[0], expected)
    assert np.array_equal(files[1], Image.open(saved))


def test_resize_equals_pillow_for_every_mode_and_shape(spark):
    random = np.random.default_rng(1)
    shapes = [(37, 53, 4), (53, 37), (3000, 5, 3), (5, 3000, 3), (1, 1, 3)]
    images = [Image.fromarray(random.integers(0, 256, shape, np.uint8)) for shape in shapes]
    rows = spark.createDataFrame([(as_png(image),) for image in images], "content binary")
    methods = ["bilinear", "bicubic", "nearest"]
    columns = [convoy.resize("content", size=[20, 31], method=method) for method in methods]
    padded = convoy.resize(columns[0], crop=[24, 9])

    results = rows.select(*map(convoy.encode, [*columns, padded])).collect()

    for image, files in zip(images, results, strict=True):
        expected = [image.resize((31, 20), Image.Resampling[name.upper()]) for name in methods]
        expected.append(expected[0].crop((11, -2, 20, 22)))
        for file, wanted in zip(files, expected, strict=True):
            assert np.array_equal(Image.open(io.BytesIO(file)), wanted), image


def as_png(image):
    image.save(file := io.BytesIO(), "png")
    return file.getvalue()

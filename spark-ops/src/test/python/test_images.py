"""The image functions and folders of images, in a local session and over Spark Connect."""

import numpy as np
import pytest
from PIL import Image
from pyspark.sql import functions as F

import convoy
from support import assert_close, convolve, pixels_of


def test_decode(photos, samples):
    pixels = pixels_of(samples)
    tensors = photos.select(convoy.decode("content", result="tensor"))
    assert np.array_equal(convoy.to_numpy(photos.select(convoy.decode("content"))), pixels)
    assert np.array_equal(convoy.to_numpy(tensors), pixels.transpose(0, 3, 1, 2))


def test_resize(photos, samples):
    resized = photos.select(convoy.resize("content", size=(20, 30), method="bicubic")).first()[0]
    expected = Image.fromarray(pixels_of(samples)[0]).resize((30, 20), Image.Resampling.BICUBIC)
    assert np.array_equal(convoy.to_pil(resized), expected)


@pytest.mark.parametrize("form", [np.array, list], ids=["numpy", "lists"])
def test_filter(photos, samples, form):
    kernel = [[1, 0, -2], [0, 3, 0], [4, 0, 0]]
    filtered = convoy.filter("content", form(kernel), border="zero", result="tensor")
    planes = pixels_of(samples)[0].transpose(2, 0, 1)
    expected = [convolve(plane[None], np.array([[kernel]]), padding=1)[0] for plane in planes]
    assert_close(convoy.to_numpy(photos.select(filtered).first()[0]), np.stack(expected))


def test_a_named_filter_is_encoded(photos, samples):
    png = photos.select(convoy.encode(convoy.filter("content", "box:1"), format="png")).first()[0]
    assert convoy.to_pil(png).format == "PNG"
    assert np.array_equal(convoy.to_pil(png), pixels_of(samples)[0])


def test_to_image(spark):
    tensor = F.expr("array(array(array(0, 1)), array(array(0.2, 0)), array(array(0.4, 0)))")
    image, mask = (
        spark.range(1)
        .select(convoy.to_image(tensor, range=(0, 1)), convoy.to_image(tensor, argmax=True))
        .first()
    )
    assert convoy.to_numpy(image).tolist() == [[[0, 51, 102], [255, 0, 0]]]
    assert convoy.to_numpy(mask).tolist() == [[2, 0]]


def test_image_info(photos):
    assert tuple(photos.select(convoy.image_info("content")).first()[0]) == (
        *("jpeg", 48, 64, 3, 8),
        None,
    )


def test_a_folder_is_read_and_written(spark, samples, tmp_path):
    rows = convoy.read_images(spark, samples, pathGlobFilter="rose*.jpg")
    pngs = rows.select("relative_path", convoy.encode("content", format="png"))

    convoy.write_images(pngs, tmp_path)
    with pytest.raises(Exception, match="exists"):
        convoy.write_images(pngs, tmp_path)
    convoy.write_images(pngs, tmp_path, overwrite=True)

    files = sorted(tmp_path.glob("photos/*.png"))
    assert [file.name for file in files] == [f"rose-{i}.jpg.png" for i in range(3)]
    assert np.array_equal([Image.open(file) for file in files], pixels_of(samples)[3:])

"""From results to NumPy and Pillow, in a local session and over Spark Connect."""

import io

import numpy as np
import pytest
from PIL import Image
from pyspark.ml.functions import array_to_vector
from pyspark.sql import functions as F

import convoy

TENSOR = "x struct<shape: array<int>, data: array<float>>"
IMAGE = "x struct<origin: string, height: int, width: int, nChannels: int, mode: int, data: binary>"


def each_form(rows):
    arrow = rows.toArrow().column(0)
    return [rows.first()[0], arrow[0], arrow.to_pylist()[0]]


def test_a_tensor_keeps_its_shape(spark):
    expected = np.arange(6, dtype=np.float32).reshape(2, 3)
    rows = spark.createDataFrame([(([2, 3], expected.ravel().tolist()),)] * 2, TENSOR)
    for form in each_form(rows):
        np.testing.assert_array_equal(convoy.to_numpy(form), expected, strict=True)
        assert convoy.to_numpy(form).flags.writeable
    for form in each_form(rows.select("x.data")):
        np.testing.assert_array_equal(convoy.to_numpy(form), expected.ravel(), strict=True)
    np.testing.assert_array_equal(convoy.to_numpy(rows), np.stack([expected] * 2), strict=True)
    assert convoy.to_numpy(rows.limit(0)).size == 0


@pytest.mark.parametrize(
    ("stored", "mode", "pixel"),
    [([7], "L", 7), ([1, 2, 3], "RGB", (3, 2, 1)), ([1, 2, 3, 4], "RGBA", (3, 2, 1, 4))],
)
def test_an_image_becomes_rgb(spark, stored, mode, pixel):
    data = bytes(len(stored) * 5) + bytes(stored)
    for form in each_form(spark.createDataFrame([(("", 2, 3, len(stored), 0, data),)], IMAGE)):
        image = convoy.to_pil(form)
        assert (image.mode, image.size, image.getpixel((2, 1))) == (mode, (3, 2), pixel)
        assert np.array_equal(convoy.to_numpy(form), image)


def test_encoded_bytes_open_in_pillow():
    file = io.BytesIO()
    Image.new("RGB", (2, 1), "red").save(file, "png")
    assert convoy.to_pil(bytearray(file.getvalue())).getpixel((1, 0)) == (255, 0, 0)


def test_ml_vectors(spark):
    rows = spark.range(1).select(array_to_vector(F.array(F.lit(0.1), F.lit(2.0))))
    assert convoy.to_numpy(rows.first()[0]).tolist() == [0.1, 2.0]
    assert convoy.to_numpy(rows).tolist() == [[0.1, 2.0]]


def test_what_cannot_be_converted_is_named(spark):
    def tensors(*values):
        return spark.createDataFrame([(value,) for value in values], TENSOR)

    with pytest.raises(ValueError, match="null"):
        convoy.to_numpy(tensors(([1], [1.0]), None))
    with pytest.raises(ValueError, match=r"differ in shape \(\[1\] and \[2\]\)"):
        convoy.to_numpy(tensors(([1], [1.0]), ([2], [1.0, 2.0])))
    with pytest.raises(ValueError, match="one column"):
        convoy.to_numpy(tensors().select("x.*"))
    with pytest.raises(TypeError, match="pick a field"):
        convoy.to_numpy(tensors(([1], [1.0])).first())
    with pytest.raises(TypeError, match="to_image"):
        convoy.to_pil(tensors(([1], [1.0])).first()[0])

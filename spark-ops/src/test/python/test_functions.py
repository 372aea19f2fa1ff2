"""The tensor and model functions. These run in a local session and over Spark Connect."""

import typing

import numpy as np
import pytest
from pyspark.errors import AnalysisException
from pyspark.sql import functions as F

import convoy
from convoy import options
from support import CLASSES, FEATURES, FILTERS, assert_close, convolve, embed, pixels_of

X = np.random.default_rng(1).standard_normal((3, 6, 7), np.float32)


@pytest.fixture
def row(spark):
    return spark.createDataFrame([(X.tolist(),)], "x array<array<array<float>>>")


def value(rows, column):
    return convoy.to_numpy(rows.select(column).first()[0])


def test_conv2d_takes_numpy_options(row):
    bias = np.arange(8, dtype=np.float32) / 3
    column = convoy.conv2d(
        "x", FILTERS, bias=bias, stride=np.int64(2), padding=(1, 1), activation="relu", groups=None
    )
    expected = (convolve(X, FILTERS, stride=2, padding=1) + bias[:, None, None]).clip(0)
    assert_close(value(row, column), expected)


def test_weights_may_come_in_any_form(row, samples):
    forms = [
        np.asfortranarray(FILTERS),
        FILTERS.astype(">f8"),
        FILTERS.tolist(),
        samples / "filters.npy",
        str(samples / "filters.npy"),
        (samples / "filters.npy").read_bytes(),
    ]
    results = row.select([convoy.conv2d(F.col("x"), form) for form in forms]).first()
    for result in results:
        assert_close(convoy.to_numpy(result), convolve(X, FILTERS))


def test_large_weights_stay_out_of_the_plan(spark):
    weights = np.random.default_rng(2).standard_normal((1024, 1024, 1, 1), np.float32)
    ones = F.array_repeat(F.lit(1.0), 1024)
    query = spark.range(1).select(convoy.conv2d(ones, weights, shape=(1024, 1, 1)))
    assert len(query.columns[0]) < 200
    assert_close(convoy.to_numpy(query.first()[0]), weights.sum(axis=1, dtype=np.float64))


def test_depthwise_conv2d(row):
    weights = FILTERS[0][:, None]
    expected = np.concatenate([convolve(X[[c]], weights[[c]]) for c in range(3)])
    assert_close(value(row, convoy.depthwise_conv2d("x", weights)), expected)


def test_quantised_tensors(row):
    quantised = convoy.quantize("x", scale=np.float32(0.25), zero_point=-3, dtype="int8")
    steps = np.rint(X * 4)
    weights = np.arange(-13, 14, dtype=np.int8).reshape(1, 3, 3, 3)
    convolved = convoy.conv2d(
        quantised, weights, weight_scale=1, output_scale=1.0, requantize="onnx"
    )

    assert value(row, quantised).dtype == np.int8
    assert np.array_equal(value(row, quantised), steps - 3)
    assert np.array_equal(value(row, convoy.dequantize(quantised)), steps / 4)
    assert np.array_equal(
        value(row, convolved), np.rint(convolve(steps, weights) / 4).clip(-128, 127)
    )


def test_predict(photos, samples):
    model = samples / "resnet50.onnx"
    embeddings = np.stack([embed(pixels) for pixels in pixels_of(samples)])
    halved = convoy.predict("content", model.read_bytes(), preprocess={"scale": 0.5})
    pooled = convoy.predict("content", model, preprocess="none", output=FEATURES, pool="avg")

    assert_close(convoy.to_numpy(photos.select(halved)), embeddings @ CLASSES / 2)
    assert_close(convoy.to_numpy(photos.select(pooled)), embeddings)


def test_top_k_keeps_labels_as_text(spark):
    labels = ["it's", 'a "b"', "日本\\"]
    best = convoy.top_k(F.array(F.lit(1), F.lit(2), F.lit(3)), np.int64(3), labels=labels)
    assert [each.label for each in spark.range(1).select(best).first()[0]] == labels[::-1]


def test_model_info(spark, samples):
    info = spark.range(1).select(convoy.model_info(samples / "resnet50.onnx")).first()[0]
    assert [tuple(output) for output in info.outputs] == [("logits", [1, 1000])]


def test_bad_rows_follow_on_error(spark):
    rows = spark.createDataFrame([(b"not an image",)], "content binary")
    assert rows.select(convoy.conv2d("content", FILTERS, on_error="null")).first()[0] is None
    with pytest.raises(Exception, match="on_error"):
        rows.select(convoy.conv2d("content", FILTERS)).first()


def test_arguments_of_the_wrong_type_are_refused(spark):
    with pytest.raises(TypeError, match="a path or an array of numbers, not dict"):
        convoy.conv2d("x", {"weight": FILTERS})
    with pytest.raises(TypeError, match="cannot be a set"):
        convoy.conv2d("x", FILTERS, stride={1})


CALLS = {
    options.ConvOptions: lambda **keywords: convoy.conv2d("content", FILTERS, **keywords),
    options.QuantizeOptions: lambda **keywords: convoy.quantize("content", **keywords),
    options.PredictOptions: lambda **keywords: convoy.predict("content", "m.onnx", **keywords),
    options.EncodeOptions: lambda **keywords: convoy.encode("content", **keywords),
    options.ImageInfoOptions: lambda **keywords: convoy.image_info("content", **keywords),
    options.FilterOptions: lambda **keywords: convoy.filter("content", "box:3", **keywords),
    options.DecodeOptions: lambda **keywords: convoy.decode("content", **keywords),
    options.ResizeOptions: lambda **keywords: convoy.resize("content", size=8, **keywords),
    options.ToImageOptions: lambda **keywords: convoy.to_image("content", **keywords),
    options.TopKOptions: lambda **keywords: convoy.top_k(F.array(F.lit(1)), 1, **keywords),
}


@pytest.mark.parametrize("typed", CALLS, ids=lambda typed: typed.__name__)
def test_the_typed_keywords_are_those_of_the_jar(photos, typed):
    with pytest.raises(AnalysisException, match="Unknown option 'mistyped'") as error:
        photos.select(CALLS[typed](mistyped=1)).first()
    known = str(error.value).split("expected one of ")[1].splitlines()[0].split(";")[0]
    assert set(known.split(", ")) == set(typing.get_type_hints(typed))

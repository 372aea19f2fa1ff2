"""The pipeline stages, in a local session and over Spark Connect."""

import shutil
import sys

import numpy as np
import pytest
from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.classification import LogisticRegression
from pyspark.sql import functions as F

import convoy
from convoy.ml import ConvolutionTransformer, ModelTransformer
from support import CLASSES, FILTERS, assert_close, convolve, embed, pixels_of, run, write_model


def test_a_pipeline_trains_and_outlives_its_files(photos, samples, tmp_path):
    source = tmp_path / "source"
    source.mkdir()
    model = write_model(source / "m.onnx", save_as_external_data=True, location="m.data")
    (source / "steps.json").write_text('{"scale": 0.5}')
    np.save(source / "bias.npy", np.arange(8.0))
    stages = [
        ConvolutionTransformer(
            inputCol="content", outputCol="edges", weights=FILTERS, bias=source / "bias.npy"
        ),
        ModelTransformer(model=model, preprocess=source / "steps.json", vector=True)
        .setInputCol("content")
        .setOutputCol("features"),
        LogisticRegression(maxIter=3),
    ]
    labelled = photos.withColumn("label", F.col("path").contains("rose").cast("double"))
    saved = str(tmp_path / "saved")

    Pipeline(stages=stages).fit(labelled).save(saved)
    shutil.rmtree(source)
    PipelineModel.load(saved).write().overwrite().save(saved)
    loaded = PipelineModel.load(saved)
    shutil.rmtree(saved)

    assert [stage.uid for stage in loaded.stages[:2]] == [stage.uid for stage in stages[:2]]
    for row, pixels in zip(loaded.transform(labelled).collect(), pixels_of(samples), strict=True):
        edges = convolve(pixels.transpose(2, 0, 1), FILTERS) + np.arange(8)[:, None, None]
        assert_close(convoy.to_numpy(row.edges), edges)
        assert_close(row.features.toArray(), embed(pixels) @ CLASSES / 2)
        assert row.prediction == row.label


def test_parameters_can_be_changed_for_one_call_and_saved(spark, tmp_path):
    rows = spark.createDataFrame([([[[-1.0, 2.0]]],), (None,)], "x array<array<array<float>>>")
    stage = ConvolutionTransformer(inputCol="x", outputCol="y", depthwise=True, vector=True)
    stage.setWeights([[[[3]]]]).setOptions(stride=1)

    changed = stage.transform(rows, {stage.options: {"activation": "relu"}}).collect()
    stage.save(str(tmp_path / "stage"))
    loaded = ConvolutionTransformer.load(str(tmp_path / "stage"))

    assert (list(changed[0].y), changed[1].y) == ([0, 6], None)
    assert list(loaded.transform(rows).first().y) == [-3, 6]
    assert (loaded.getOptions(), loaded.getDepthwise()) == ({"stride": "1"}, True)


def test_a_missing_parameter_is_named(photos):
    with pytest.raises(Exception, match="Missing parameter model"):
        ModelTransformer(inputCol="content").transform(photos).first()


@pytest.mark.slow
def test_a_saved_pipeline_loads_in_a_new_process(photos, samples, tmp_path):
    model = write_model(tmp_path / "m.onnx")
    stage = ModelTransformer(inputCol="content", outputCol="y", model=model, preprocess="none")
    PipelineModel([stage]).save(str(tmp_path / "saved"))
    model.unlink()
    program = f"""
import convoy, numpy, pyspark.ml
spark = convoy.configure().master("local[1]").getOrCreate()
photos = spark.read.format("binaryFile").load({str(samples / "photos")!r}).orderBy("path")
rows = pyspark.ml.PipelineModel.load("saved").transform(photos)
assert len(spark._jvm.org.apache.spark.ml.PipelineModel.load("saved").stages()) == 1
numpy.save("y.npy", convoy.to_numpy(rows.select("y")))
"""
    run(sys.executable, "-c", program, cwd=tmp_path)
    expected = [embed(pixels) @ CLASSES for pixels in pixels_of(samples)]
    assert_close(np.load(tmp_path / "y.npy"), np.stack(expected))

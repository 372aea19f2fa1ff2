import os

import pytest
from pyspark.sql import SparkSession

import convoy
from support import QUIET, write_samples


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    """A folder with photos, a model and weights."""
    return write_samples(tmp_path_factory.mktemp("samples"))


@pytest.fixture(scope="session")
def spark(samples):
    """A local session that works in the samples' folder, or one on the server in SPARK_REMOTE."""
    builder = convoy.configure(SparkSession.builder)
    if "SPARK_REMOTE" not in os.environ:
        builder.master("local[2]").config(map=QUIET)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(samples)
        session = builder.getOrCreate()
    yield session
    session.stop()


@pytest.fixture
def photos(spark, samples):
    return spark.read.format("binaryFile").load(str(samples / "photos")).orderBy("path")

"""The ways in which a Python program comes to have a session."""

import sys
import zipfile
from pathlib import Path

import pyspark
import pytest
from pyspark.sql import SparkSession

import convoy
from support import run

PLUGIN = "io.convoy.spark.ConvoyPlugin"
CHECK = """
scores = convoy.conv2d(F.expr("array(array(array(2)))"), [[[[21]]]])
assert convoy.to_numpy(spark.range(1).select(scores)).item() == 42
"""
IMPORTS = "import convoy\nfrom pyspark.sql import SparkSession, functions as F\n"


@pytest.fixture
def other_jar(tmp_path):
    zipfile.ZipFile(tmp_path / "other.jar", "w").close()
    return tmp_path / "other.jar"


def test_the_jar_holds_the_plugin():
    assert PLUGIN.replace(".", "/") + ".class" in zipfile.ZipFile(convoy.jar_path()).namelist()


def test_other_jars_and_plugins_are_kept_and_none_is_doubled():
    builder = SparkSession.builder.config("spark.jars", "a.jar").config("spark.plugins", "a.B")
    settings = convoy.configure(convoy.configure(builder))._options
    assert settings["spark.plugins"] == f"a.B,{PLUGIN}"
    assert settings["spark.jars"] == f"a.jar,{Path(convoy.jar_path()).as_uri()}"


def test_a_remote_server_is_not_sent_local_paths():
    assert list(convoy.configure(SparkSession.builder.remote("sc://localhost"))._options) == [
        "spark.remote"
    ]


@pytest.mark.slow
def test_under_spark_submit(tmp_path, other_jar):
    start = "spark = convoy.configure().getOrCreate()\nprint(spark.conf.get('spark.jars'))"
    (tmp_path / "job.py").write_text(IMPORTS + start + CHECK)
    submit = Path(pyspark.__file__).parent / "bin/spark-submit"
    output = run(submit, "--master", "local[1]", "--jars", other_jar, "job.py", cwd=tmp_path)
    assert "other.jar,file:" in output


@pytest.mark.slow
def test_after_a_session_without_convoy_and_beside_spark_defaults(tmp_path, other_jar):
    (tmp_path / "spark-defaults.conf").write_text(f"spark.master local[1]\nspark.jars {other_jar}")
    start = """
with SparkSession.builder.getOrCreate():
    try:
        convoy.decode("content")
    except RuntimeError as error:
        print(error)
spark = convoy.configure().getOrCreate()
print(spark.conf.get("spark.jars"))"""
    program = IMPORTS + start + CHECK
    output = run(sys.executable, "-c", program, cwd=tmp_path, SPARK_CONF_DIR=tmp_path)
    assert f"spark.plugins={PLUGIN}" in output
    assert "other.jar,file:" in output


@pytest.mark.slow
def test_with_a_connect_server_that_pyspark_starts(tmp_path):
    start = """
builder = convoy.configure().config("spark.connect.grpc.binding.address", "127.0.0.1")
spark = builder.remote("local[1]").getOrCreate()
print(type(spark))"""
    # SPARK_TESTING has the server take a free port.
    program = IMPORTS + start + CHECK
    assert "connect" in run(sys.executable, "-c", program, cwd=tmp_path, SPARK_TESTING="1")

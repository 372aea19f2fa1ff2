"""Runs the Python, SQL and Java of the manual. CONTRIBUTING.md says what a snippet may assume."""

import os
import re
import shutil
from pathlib import Path

import numpy as np
import pyspark
import pytest
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

import convoy
from snippets import PAGES, snippets_of
from support import run

JAVA_IMPORTS = """
import static org.apache.spark.sql.functions.*;
import io.convoy.graph.*;
import io.convoy.image.*;
import io.convoy.spark.*;
import io.convoy.spark.Model;
import io.convoy.tensor.*;
import java.util.*;
import org.apache.spark.ml.*;
import org.apache.spark.ml.Pipeline;
import org.apache.spark.ml.classification.*;
import org.apache.spark.ml.feature.*;
import org.apache.spark.sql.*;
""".replace("\n", " ")


def java_source(page, snippet):
    """The class's name and its source, in which lines have their numbers on the page."""
    if whole := re.search(r"^public (?:final )?class (\w+)", snippet.code, re.MULTILINE):
        return whole[1], snippet.code
    name = f"{re.sub('[^A-Za-z]', '_', page.stem)}_{snippet.line}"
    imports = "".join(re.findall(r"^import .*;", snippet.code, re.MULTILINE))
    statements = re.sub(r"^import .*;", "", snippet.code, flags=re.MULTILINE)
    return name, (
        f"{JAVA_IMPORTS} {imports} public class {name} {{"
        "SparkSession spark = SparkSession.active();"
        'Dataset<Row> photos = spark.table("photos");'
        "public void run() throws Exception {" + "\n" * snippet.line + statements + "}}"
    )


@pytest.fixture(scope="module")
def java_classes(spark, tmp_path_factory):
    folder = tmp_path_factory.mktemp("java")
    for page in PAGES:
        for snippet in snippets_of(page):
            if snippet.language == "java":
                name, source = java_source(page, snippet)
                (folder / f"{name}.java").write_text(source)
    jars = os.pathsep.join([convoy.jar_path(), str(Path(pyspark.__file__).parent / "jars/*")])
    javac = Path(spark._jvm.System.getProperty("java.home"), "bin/javac")
    run(javac, "-proc:none", "-encoding", "UTF-8", "-cp", jars, *folder.iterdir(), cwd=folder)
    loader = spark._jvm.Thread.currentThread().getContextClassLoader()
    loader.addURL(spark._jvm.java.io.File(str(folder)).toURI().toURL())


@pytest.fixture
def scope(spark, samples, monkeypatch):
    """A page's variables. Whatever the page writes is removed after it."""
    monkeypatch.chdir(samples)
    before = set(samples.iterdir())
    photos = spark.read.format("binaryFile").load("photos")
    photos.createOrReplaceTempView("photos")
    yield {"convoy": convoy, "np": np, "F": F, "spark": spark, "photos": photos}
    for path in set(samples.iterdir()) - before:
        shutil.rmtree(path) if path.is_dir() else path.unlink()


@pytest.mark.parametrize("page", [p for p in PAGES if snippets_of(p)], ids=lambda page: page.name)
def test_snippets(page, spark, scope, java_classes):
    for snippet in snippets_of(page):
        print(f"{page.name}:{snippet.line}")
        {"python": run_python, "sql": run_sql, "java": run_java}[snippet.language](
            page, snippet, spark, scope
        )


def run_python(page, snippet, spark, scope):
    program = compile("\n" * snippet.line + snippet.code, page, "exec")
    if snippet.runs:
        earlier = dict(scope)
        exec(program, scope)
        for name, rows in scope.items():
            if isinstance(rows, DataFrame) and rows is not earlier.get(name):
                rows.isStreaming or rows.collect()


def run_sql(page, snippet, spark, scope):
    for statement in filter(str.strip, re.split(r";[ \t]*(?:--.*)?$", snippet.code, flags=re.M)):
        if snippet.runs:
            spark.sql(statement).collect()
        else:
            spark._jsparkSession.sessionState().sqlParser().parsePlan(statement)


def run_java(page, snippet, spark, scope):
    name, source = java_source(page, snippet)
    if snippet.runs and source != snippet.code:
        getattr(spark._jvm, name)().run()

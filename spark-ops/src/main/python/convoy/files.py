"""Folders of image files, through the data source `convoy_images`."""

import os

from pyspark.sql import DataFrame, SparkSession

from convoy.options import Path

_SOURCE = "convoy_images"


def read_images(spark: SparkSession, *folders: Path, **options: str | int | bool) -> DataFrame:
    """The files in and below the folders, as binaryFile's columns and `relative_path`."""
    paths = [os.fspath(folder) for folder in folders]
    return spark.read.format(_SOURCE).options(**options).load(paths)


def write_images(rows: DataFrame, folder: Path, *, overwrite: bool = False) -> None:
    """Writes each row's one binary column to the file that its `relative_path` names.

    A file that exists is an error, unless `overwrite` is set. Other files are left alone.
    """
    rows.write.format(_SOURCE).mode("overwrite" if overwrite else "error").save(os.fspath(folder))

"""Times what ten photos through ResNet-50 add to a new Spark, and checks the result.

usage: ten_photos.py VARIANT PHOTOS FOLDER gpu|cpu CACHE

The arguments are those of spark_jobs.py, and CACHE keeps compiled programs. It prints the seconds
that Spark takes to start and read the photos, then those that the network adds.
"""

import sys
import time
from pathlib import Path

import spark_jobs
from pyspark.sql import DataFrame
from pyspark.sql import functions as F


def main(variant: str, photos: str, folder: str, device: str, cache: str) -> None:
    model, answer = spark_jobs.model_and_answer(
        "predict", Path(photos), Path(folder).resolve(), device
    )
    paths = [str(path) for path in sorted(Path(photos).glob("*.jpg"))[:10]]

    def logits(files: DataFrame) -> DataFrame:
        return spark_jobs.with_variant(files, "predict", variant, "fp32", model)

    began = time.perf_counter()
    with spark_jobs.start(variant, device, cache) as spark:

        def read(names: list[str]) -> DataFrame:
            return (
                spark.read.format("binaryFile").load(names).select(F.col("content").alias("input"))
            )

        files = read(paths)
        files.select(F.length("input")).collect()
        started = time.perf_counter()
        assert len(logits(files).collect()) == len(paths)
        ended = time.perf_counter()
        spark_jobs.check(
            "predict", variant, "fp32", logits(read(paths[:1])).collect()[0][0], answer
        )
    print(started - began, ended - started)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Times one PySpark job over a Parquet table, with Convoy or with a peer, and checks its result.

usage: spark_jobs.py predict|large|conv2d|filter VARIANT PRECISION ROWS PHOTOS FOLDER gpu|cpu

  predict  JPEG bytes to ResNet-50's logits
  large    the same, from photos enlarged to 12 megapixels
  conv2d   3x32x32 tensors through 16 filters of 3x3, and ReLU
  filter   JPEG bytes to pixels, blurred by a Gaussian of sigma 2

VARIANT is convoy, torch-gpu, torch-cpu, onnxruntime or opencv. FOLDER keeps the tables and the
model. The last argument is Convoy's device. A CPU's speed depends on the values, so its model is
a trained one. The job runs once for each line of input, and prints its seconds.
"""

import io
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import spark_peers
from pyspark.sql import DataFrame, SparkSession

TASKS = len(os.sched_getaffinity(0))
TOLERANCES = {"fp32": 1e-4, "fp16": 2e-2}

# Each job's function, and its kind of input.
JOBS = {
    "predict": ("predict", "photos"),
    "large": ("predict", "large"),
    "conv2d": ("conv2d", "tensors"),
    "filter": ("filter", "photos"),
}

# Peers decode and resize in ways of their own, which a network magnifies.
PEER_TOLERANCE = 0.5


def enlarged(photo: Path) -> bytes:
    """With a sensor's noise, so that the file is about as large as a phone's."""
    from PIL import Image

    pixels = np.array(Image.open(photo).convert("RGB").resize((4000, 3000)))
    noisy = pixels + np.random.default_rng(2).normal(0, 3, (3000, 4000, 1))
    file = io.BytesIO()
    Image.fromarray(noisy.clip(0, 255).astype(np.uint8)).save(file, "JPEG", quality=92)
    return file.getvalue()


def inputs(kind: str, photos: Path) -> list[Any]:
    if kind == "tensors":
        size = int(np.prod(spark_peers.TENSOR))
        return list(np.random.default_rng(1).standard_normal((100, size), np.float32))
    paths = sorted(photos.glob("*.jpg"))
    if kind == "large":
        return [enlarged(path) for path in paths[:8]]
    return [path.read_bytes() for path in paths]


def write_table(table: Path, values: list[Any], rows: int) -> None:
    table.mkdir(parents=True)
    for part in range(TASKS):
        column = [values[i % len(values)] for i in range(part, rows, TASKS)]
        settings = {"compression": "none", "use_dictionary": False, "write_batch_size": 16}
        pq.write_table(pa.table({"input": column}), table / f"{part}.parquet", **settings)


def expected(job: str, value: Any, model: Path, trained: bool) -> Any:
    """In float64, from Pillow's pixels. It also exports the model."""
    import torch
    import torchvision
    from decoding import reference
    from export_models import for_benchmark
    from PIL import Image

    torch.set_grad_enabled(False)
    if job == "conv2d":
        row = torch.from_numpy(value).view(1, *spark_peers.TENSOR).double()
        weights = torch.from_numpy(spark_peers.conv_weights()).double()
        return torch.conv2d(row, weights, padding=1).relu().numpy()
    if job == "filter":
        pixels = torch.from_numpy(np.array(Image.open(io.BytesIO(value)).convert("RGB")))
        blurred = torchvision.transforms.v2.functional.gaussian_blur(
            pixels.permute(2, 0, 1).double(), spark_peers.SIDE, spark_peers.SIGMA
        )
        return blurred.flip(0).permute(1, 2, 0).round().numpy()
    row = reference(value)[None]
    # As torchvision's class, so that the peers' workers need not load timm.
    network = torchvision.models.resnet50().eval()
    network.load_state_dict(for_benchmark("resnet50", row.float(), trained).state_dict())
    torch.save(network, model.with_suffix(".pt"))
    torch.onnx.export(network, (row.float(),), model, input_names=["image"], dynamo=False)
    return network.double()(row).numpy()


def start(variant: str, device: str, cache: str) -> SparkSession:
    # NVIDIA's driver has a cache of its own.
    os.environ["CUDA_CACHE_PATH"] = os.environ["POCL_CACHE_DIR"] = cache
    os.environ["PYSPARK_PYTHON"] = sys.executable
    builder = SparkSession.builder.master(f"local[{TASKS}]").config(
        map={
            "spark.driver.memory": f"{max(4, 2 * TASKS)}g",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.log.level": "ERROR",
            "spark.sql.files.maxPartitionBytes": "4g",
            "spark.sql.parquet.columnarReaderBatchSize": 128,
            "spark.sql.execution.arrow.maxRecordsPerBatch": 128 if TASKS > 2 else 16,
            "spark.executorEnv.PYTHONPATH": str(Path(__file__).resolve().parent),
            "spark.convoy.device": device,
            "spark.convoy.cacheDir": cache,
        }
    )
    if variant != "convoy":
        return builder.getOrCreate()
    import convoy

    return convoy.configure(builder).getOrCreate()


def with_convoy(rows: DataFrame, job: str, precision: Any, model: Path) -> DataFrame:
    import convoy

    if job == "predict":
        result = convoy.predict("input", str(model), preprocess="imagenet", precision=precision)
    elif job == "conv2d":
        weights, shape = spark_peers.conv_weights(), spark_peers.TENSOR
        result = convoy.conv2d("input", weights, shape=shape, padding=1, activation="relu")["data"]
    else:
        image = convoy.decode("input")
        result = convoy.filter(image, f"gaussian:{spark_peers.SIGMA}")["data"]
    return rows.select(result.alias("result"))


def with_peer(rows: DataFrame, job: str, variant: str, precision: str, model: Path) -> DataFrame:
    def apply(batches: Any) -> Iterator[Any]:
        work = spark_peers.peer(job, variant, precision, model)
        for batch in batches:
            yield pa.record_batch([work(batch.column(0))], ["result"])

    return rows.mapInArrow(apply, "result binary" if job == "filter" else "result array<float>")


def check(job: str, variant: str, precision: str, result: Any, wanted: Any) -> None:
    actual = np.frombuffer(result, np.uint8) if job == "filter" else np.array(result)
    error = np.linalg.norm(actual - wanted) / np.linalg.norm(wanted)
    own = 1e-3 if job == "filter" else TOLERANCES[precision]
    assert error < (own if variant == "convoy" else PEER_TOLERANCE), f"The error is {error}"
    print(f"{variant}: error {error:.1e}", file=sys.stderr)


def model_and_answer(name: str, photos: Path, folder: Path, device: str) -> tuple[Path, Any]:
    """The model's file, and what the job must give for its first row."""
    job, kind = JOBS[name]
    trained = device == "cpu"
    weights = "trained" if trained else "random"
    model = folder / f"{weights}.onnx"
    answer = folder / f"{name}-{weights}-expected.npy"
    if not answer.exists():
        folder.mkdir(parents=True, exist_ok=True)
        np.save(answer, expected(job, inputs(kind, photos)[0], model, trained))
    return model, np.load(answer).ravel()


def with_variant(rows: DataFrame, job: str, variant: str, precision: str, model: Path) -> DataFrame:
    if variant == "convoy":
        return with_convoy(rows, job, precision, model)
    return with_peer(rows, job, variant, precision, model)


def main(
    name: str, variant: str, precision: str, count: str, photos: str, location: str, device: str
) -> None:
    job, kind = JOBS[name]
    folder = Path(location).resolve()
    table = folder / f"{kind}-{count}-{TASKS}.parquet"
    if not table.exists():
        write_table(table, inputs(kind, Path(photos)), int(count))
    model, answer = model_and_answer(name, Path(photos), folder, device)
    query = partial(with_variant, job=job, variant=variant, precision=precision, model=model)

    with tempfile.TemporaryDirectory() as cache, start(variant, device, cache) as spark:
        rows = spark.read.parquet(str(table))
        for run, _ in enumerate(sys.stdin):
            began = time.perf_counter()
            query(rows).write.format("noop").mode("overwrite").save()
            seconds = time.perf_counter() - began
            if run == 0:
                first = query(spark.read.parquet(str(table / "0.parquet")).limit(1)).collect()
                check(job, variant, precision, first[0][0], answer)
            print("seconds", seconds, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

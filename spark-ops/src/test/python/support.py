"""Sample files, NumPy references, and programs in processes of their own."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

HOME = Path(__file__).resolve().parents[4]
PACKAGE = HOME / "spark-ops/src/main/python"
QUIET = {
    "spark.driver.host": "localhost",
    "spark.sql.shuffle.partitions": "2",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
}

_random = np.random.default_rng(5)
FILTERS = _random.standard_normal((8, 3, 3, 3), np.float32)
CLASSES = _random.standard_normal((8, 1000), np.float32)
MEAN, STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
# Where real ResNets have it, so that the docs can name it.
FEATURES = "/layer4/layer4.2/act3/Relu_output_0"


def write_samples(folder):
    (folder / "photos").mkdir()
    random = np.random.default_rng(6)
    for kind, colour in {"daisy": (220, 220, 90), "rose": (200, 30, 60)}.items():
        for number in range(3):
            pixels = np.clip(colour + random.normal(0, 25, (48, 64, 3)), 0, 255).astype(np.uint8)
            Image.fromarray(pixels).save(folder / f"photos/{kind}-{number}.jpg")
    write_model(folder / "resnet50.onnx")
    np.save(folder / "filters.npy", FILTERS)
    (folder / "labels.txt").write_text("".join(f"class {i}\n" for i in range(1000)))
    timm = {"input_size": [3, 32, 32], "mean": MEAN, "std": STD}
    (folder / "config.json").write_text(json.dumps({"pretrained_cfg": timm}))
    return folder


def write_model(path, **external_data):
    """One convolution, pooled, then 1000 classes."""
    node, floats = onnx.helper.make_node, onnx.TensorProto.FLOAT
    graph = onnx.helper.make_graph(
        [
            node("Conv", ["image", "filters"], ["convolved"]),
            node("Relu", ["convolved"], [FEATURES]),
            node("GlobalAveragePool", [FEATURES], ["pooled"]),
            node("Flatten", ["pooled"], ["embedding"]),
            node("MatMul", ["embedding", "classes"], ["logits"]),
        ],
        "small",
        [onnx.helper.make_tensor_value_info("image", floats, [1, 3, "height", "width"])],
        [onnx.helper.make_tensor_value_info("logits", floats, [1, 1000])],
        [
            onnx.numpy_helper.from_array(FILTERS, "filters"),
            onnx.numpy_helper.from_array(CLASSES, "classes"),
        ],
    )
    model = onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", 17)])
    onnx.save(model, path, **external_data)
    return path


def pixels_of(samples):
    """The photos as Pillow reads them: [photos, height, width, 3]."""
    return np.stack([Image.open(file) for file in sorted((samples / "photos").iterdir())])


def convolve(x, weights, stride=1, padding=0):
    padded = np.pad(np.float64(x), [(0, 0), (padding, padding), (padding, padding)])
    windows = sliding_window_view(padded, weights.shape[2:], axis=(1, 2))
    return np.einsum("cyxij,ocij->oyx", windows[:, ::stride, ::stride], weights)


def embed(pixels):
    """What the sample model makes of an image that is passed to it as it is."""
    return convolve(pixels.transpose(2, 0, 1), FILTERS).clip(0).mean(axis=(1, 2))


def assert_close(actual, expected):
    assert np.shape(actual) == np.shape(expected)
    assert np.linalg.norm(actual - expected) <= 1e-5 * np.linalg.norm(expected)


def run(*command, cwd, **environment):
    """The output of a command that must succeed. It sees this checkout's package."""
    own = {"PYTHONPATH": PACKAGE, "PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    done = subprocess.run(
        command,
        cwd=cwd,
        env={**os.environ, **own, **environment},
        text=True,
        capture_output=True,
        timeout=1200,
    )
    assert done.returncode == 0, done.stdout[-8000:] + done.stderr[-8000:]
    return done.stdout

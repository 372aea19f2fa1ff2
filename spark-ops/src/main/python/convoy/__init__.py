"""Convolutions and CNNs for Apache Spark, on OpenCL.

Every function here builds a call of one of Convoy's SQL functions, so no row enters Python.
"""

from convoy import ml
from convoy.files import read_images, write_images
from convoy.functions import (
    conv2d,
    decode,
    depthwise_conv2d,
    dequantize,
    encode,
    filter,
    image_info,
    model_info,
    predict,
    quantize,
    resize,
    to_image,
    top_k,
)
from convoy.results import to_numpy, to_pil
from convoy.session import configure, jar_path

__all__ = [
    "configure",
    "conv2d",
    "decode",
    "depthwise_conv2d",
    "dequantize",
    "encode",
    "filter",
    "image_info",
    "jar_path",
    "ml",
    "model_info",
    "predict",
    "quantize",
    "read_images",
    "resize",
    "to_image",
    "to_numpy",
    "to_pil",
    "top_k",
    "write_images",
]

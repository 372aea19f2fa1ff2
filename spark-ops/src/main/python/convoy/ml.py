"""Stages for Spark's ML pipelines. Saving one saves its weights too."""

from __future__ import annotations

import base64
import json
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self, Unpack

from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.ml.param.shared import HasInputCol, HasOutputCol
from pyspark.ml.util import JavaMLReadable, JavaMLWritable
from pyspark.ml.wrapper import JavaTransformer

from convoy._arguments import option_strings, path_or_bytes
from convoy.session import require_plugin

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from convoy.options import ConvOptions, Path, PredictOptions

# PySpark finds a stage's Java class by the name of its module, and a saved stage's module by the
# name of its Java class. So this module also goes by the name of the Java package.
_JAVA_PACKAGE = "io.convoy.spark"
sys.modules[_JAVA_PACKAGE] = sys.modules[__name__]


def _file_text(source: Path | ArrayLike) -> str:
    file = path_or_bytes(source)
    return file if isinstance(file, str) else "data:;base64," + base64.b64encode(file).decode()


def _options_text(options: str | Mapping[str, object]) -> str:
    return options if isinstance(options, str) else json.dumps(option_strings(options))


class _Stage(JavaTransformer, HasInputCol, HasOutputCol, JavaMLWritable):
    options: Param[str] = Param(
        Params._dummy(), "options", "the function's keywords, as a dict", _options_text
    )
    vector: Param[bool] = Param(
        Params._dummy(),
        "vector",
        "whether each result is flattened into an ML vector",
        TypeConverters.toBoolean,
    )

    def __init__(self, **params: object) -> None:
        super().__init__()
        require_plugin()
        self._java_obj = self._new_java_obj(f"{_JAVA_PACKAGE}.{self._java_class}", self.uid)
        self._set(**{name: value for name, value in params.items() if value is not None})

    _java_class: str

    def setInputCol(self, name: str) -> Self:
        return self._set(inputCol=name)

    def setOutputCol(self, name: str) -> Self:
        return self._set(outputCol=name)

    def getOptions(self) -> dict[str, str]:
        """The options as the SQL function takes them."""
        return dict(json.loads(self.getOrDefault(self.options)))

    def setOptions(self, **options: Any) -> Self:
        """Replaces all of the options."""
        return self._set(options=options)

    def getVector(self) -> bool:
        return self.getOrDefault(self.vector)

    def setVector(self, vector: bool) -> Self:
        return self._set(vector=vector)


class ModelTransformer(_Stage, JavaMLReadable["ModelTransformer"]):
    """`convoy.predict` as a stage. With `vector`, it gives what Spark's estimators take."""

    __module__ = _JAVA_PACKAGE
    _java_class = "ModelTransformer"

    model: Param[str] = Param(
        Params._dummy(), "model", "the path or the bytes of an ONNX file", _file_text
    )

    def __init__(
        self,
        *,
        inputCol: str | None = None,
        outputCol: str | None = None,
        model: Path | bytes | None = None,
        vector: bool = False,
        **options: Unpack[PredictOptions],
    ) -> None:
        super().__init__(
            inputCol=inputCol, outputCol=outputCol, model=model, vector=vector, options=options
        )

    def getModel(self) -> str:
        return self.getOrDefault(self.model)

    def setModel(self, model: Path | bytes) -> Self:
        return self._set(model=model)


class ConvolutionTransformer(_Stage, JavaMLReadable["ConvolutionTransformer"]):
    """`convoy.conv2d`, or with `depthwise` `convoy.depthwise_conv2d`, as a stage."""

    __module__ = _JAVA_PACKAGE
    _java_class = "ConvolutionTransformer"

    weights: Param[str] = Param(
        Params._dummy(), "weights", "an array, or the path of a .npy file", _file_text
    )
    depthwise: Param[bool] = Param(
        Params._dummy(),
        "depthwise",
        "whether each channel is filtered on its own",
        TypeConverters.toBoolean,
    )

    def __init__(
        self,
        *,
        inputCol: str | None = None,
        outputCol: str | None = None,
        weights: ArrayLike | Path | None = None,
        depthwise: bool = False,
        vector: bool = False,
        **options: Unpack[ConvOptions],
    ) -> None:
        super().__init__(
            inputCol=inputCol,
            outputCol=outputCol,
            weights=weights,
            depthwise=depthwise,
            vector=vector,
            options=options,
        )

    def getWeights(self) -> str:
        return self.getOrDefault(self.weights)

    def setWeights(self, weights: ArrayLike | Path) -> Self:
        return self._set(weights=weights)

    def getDepthwise(self) -> bool:
        return self.getOrDefault(self.depthwise)

    def setDepthwise(self, depthwise: bool) -> Self:
        return self._set(depthwise=depthwise)

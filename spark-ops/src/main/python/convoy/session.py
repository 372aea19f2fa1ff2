"""Setting up a Spark session."""

import os
from pathlib import Path
from typing import Any
from weakref import WeakSet

from pyspark import SparkConf
from pyspark.sql import SparkSession
from pyspark.util import is_remote_only

_PLUGIN = "io.convoy.spark.ConvoyPlugin"
_checked: WeakSet[SparkSession] = WeakSet()


def jar_path() -> str:
    """The path of Convoy's jar, for `spark-submit --jars` or a Spark Connect server."""
    package = Path(__file__).resolve().parent
    # The second is for a checkout that is used in place.
    for jar in (package / "convoy-spark.jar", package / "../../../../target/convoy-spark.jar"):
        if jar.is_file():
            return str(jar.resolve())
    raise FileNotFoundError(f"No jar in {package}: install the package with pip, which builds it")


def configure(builder: SparkSession.Builder | None = None) -> SparkSession.Builder:
    """A session builder with Convoy's jar and plugin, beside any others that are set.

    A running Spark Connect server cannot be set up by its clients; start it with both.
    """
    configured = _Builder()
    configured._options = (builder or SparkSession.builder)._options
    if configured._kind() is not None:
        for key, item in _settings().items():
            configured._add(key, item)
    return configured


def require_plugin() -> None:
    """Names the remedy where Spark would only say that a function is unknown."""
    spark = SparkSession.getActiveSession()
    if spark is None or spark in _checked:
        return
    if not spark.catalog.functionExists("convoy_predict"):
        raise RuntimeError(
            "This Spark session was started without Convoy. Stop it and start it with "
            "convoy.configure(SparkSession.builder).getOrCreate(), or start Spark or its Connect "
            f"server with --jars {jar_path()} --conf spark.plugins={_PLUGIN}"
        )
    _checked.add(spark)


def _settings() -> dict[str, str]:
    return {"spark.jars": Path(jar_path()).as_uri(), "spark.plugins": _PLUGIN}


class _Builder(SparkSession.Builder):
    """Adds to the lists when the session starts, since only then are they all known."""

    def getOrCreate(self) -> SparkSession:
        kind = self._kind()
        for key, item in _settings().items():
            # Left alone, it would hide what spark-submit or spark-defaults.conf put there.
            if self._options.get(key) == item:
                del self._options[key]
        if kind == "connect":
            self._add("spark.jars", _settings()["spark.jars"])
            # PySpark replaces spark.plugins when it starts a Connect server of its own.
            self._add("spark.plugins.defaultList", _PLUGIN)
        elif kind == "classic":
            self._add_to_jvm()
        return super().getOrCreate()

    def _kind(self) -> str | None:
        """The kind of Spark that this process will start, if any."""
        remote = self._options.get("spark.remote", os.environ.get("SPARK_REMOTE"))
        if is_remote_only() or (remote or "").startswith("sc://"):
            return None
        mode = self._options.get("spark.api.mode", os.environ.get("SPARK_API_MODE", ""))
        return "connect" if remote or mode.lower() == "connect" else "classic"

    def _add_to_jvm(self) -> None:
        from pyspark import SparkContext  # A Connect client has none.

        if SparkContext._active_spark_context is not None:
            return
        SparkContext._ensure_initialized(conf=SparkConf().setAll(list(self._options.items())))
        for key, item in _settings().items():
            self._add(key, SparkConf().get(key) or "", item)
        # The driver's class path was fixed when its JVM was launched.
        jvm: Any = SparkContext._jvm
        jar = jvm.java.io.File(jar_path()).toURI().toURL()
        jvm.Thread.currentThread().getContextClassLoader().addURL(jar)

    def _add(self, key: str, *lists: str) -> None:
        items = ",".join([self._options.get(key) or "", *lists]).split(",")
        self.config(key, ",".join(dict.fromkeys(filter(None, map(str.strip, items)))))

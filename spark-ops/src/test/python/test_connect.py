"""Runs the other tests again, from a client that has no JVM, against a real server."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pyspark
import pytest

import convoy
from support import HOME, QUIET, run

CLIENT = HOME / "target/python-client/bin/python"
TESTS = ["test_functions.py", "test_images.py", "test_ml.py", "test_results.py"]


@pytest.fixture
def server(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    settings = {
        **QUIET,
        "spark.plugins": "io.convoy.spark.ConvoyPlugin",
        "spark.connect.grpc.binding.address": address[0],
        "spark.connect.grpc.binding.port": address[1],
    }
    command = [
        Path(pyspark.__file__).parent / "bin/spark-submit",
        *("--class", "org.apache.spark.sql.connect.service.SparkConnectServer"),
        *("--master", "local[2]", "--jars", convoy.jar_path()),
        *(f"--conf={name}={value}" for name, value in settings.items()),
        "spark-internal",
    ]
    environment = {**os.environ, "PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": address[0]}
    with open(tmp_path / "server.log", "w") as log:
        process = subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 300
        while not listens(address):
            alive = process.poll() is None and time.monotonic() < deadline
            assert alive, (tmp_path / "server.log").read_text()
            time.sleep(0.5)
        yield f"sc://{address[0]}:{address[1]}"
    finally:
        process.terminate()
        process.wait()


def listens(address):
    with socket.socket() as probe:
        return probe.connect_ex(address) == 0


@pytest.mark.slow
def test_a_client_with_no_jvm(server):
    no_java = {"PATH": "", "JAVA_HOME": "", "SPARK_REMOTE": server}
    folder = Path(__file__).parent
    run(CLIENT, "-c", "import pyspark.util as u; assert u.is_remote_only()", cwd=folder, **no_java)
    print(run(CLIENT, "-m", "pytest", "-m", "not slow", *TESTS, cwd=folder, **no_java))

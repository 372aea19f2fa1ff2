"""Builds the jar with Maven and puts it into the Python package, so that pip is the only step."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PACKAGE = "src/main/python/convoy"


class JarHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        module = Path(self.root)
        if (module / "PKG-INFO").exists():
            return  # A source distribution, which holds the jar already.
        if not shutil.which("javac") and "JAVA_HOME" not in os.environ:
            raise RuntimeError(
                "Building Convoy needs a JDK, version 25 or later "
                "(on Debian: sudo apt-get install openjdk-25-jdk-headless)"
            )
        maven = module.parent / ("mvnw.cmd" if os.name == "nt" else "mvnw")
        arguments = "--quiet --batch-mode -pl spark-ops -am package -DskipTests -Dmdep.skip"
        subprocess.run([maven, *arguments.split()], cwd=module.parent, check=True)
        if version != "editable":  # That one uses the jar where Maven leaves it.
            build_data["force_include"] |= {
                str(module / "target/convoy-spark.jar"): f"{PACKAGE}/convoy-spark.jar",
                str(module.parent / "LICENSE"): f"{PACKAGE}/LICENSE",
            }

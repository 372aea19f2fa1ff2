"""Installs the package as users do, outside the checkout, and runs the README's example."""

import re
import shutil
import sys

import pytest

from snippets import snippets_of
from support import HOME, run

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as it stands, committed to a repository of its own."""
    copy = tmp_path_factory.mktemp("repository")
    names = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=HOME)
    for name in filter(None, names.split("\0")):
        if (HOME / name).exists():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(HOME / name, copy / name)
    run("git", "init", cwd=copy)
    run("git", "add", ".", cwd=copy)
    run("git", "-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Copy", cwd=copy)
    return copy


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_readme_example_runs_in_a_new_environment(source, repository, samples, tmp_path):
    if source == "wheel":
        # By way of a source distribution, so that one is tested too.
        run(
            sys.executable,
            "-m",
            "build",
            "--outdir",
            "dist",
            repository / "spark-ops",
            cwd=tmp_path,
        )
        (requirement,) = tmp_path.glob("dist/*.whl")
    else:
        requirement = f"git+{repository.as_uri()}#subdirectory=spark-ops"
    python = tmp_path / "environment/bin/python"
    alone = {"PYTHONPATH": "", "PYSPARK_PYTHON": python}
    run(sys.executable, "-m", "venv", python.parents[1], cwd=tmp_path)
    run(python, "-m", "pip", "install", "--no-compile", requirement, cwd=tmp_path, **alone)
    example = next(s.code for s in snippets_of(HOME / "README.md") if s.language == "python")

    output = run(python, "-c", example + "print(convoy.jar_path())", cwd=samples, **alone)

    assert len(re.findall(r"(daisy|rose)-\d\.jpg", output)) == 6
    assert output.splitlines()[-1].startswith(str(python.parents[1]))
    shutil.rmtree(python.parents[1])

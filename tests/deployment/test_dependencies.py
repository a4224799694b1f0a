import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.pictures import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
SERVING = [Requirement(line) for line in PROJECT["dependencies"]]


def imported_by(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def test_whatever_serving_imports_is_declared():
    declared, providers = {one.name for one in SERVING}, packages_distributions()
    names = {
        name for folder in ("gpface", "model_store", "service") for name in imported_by(folder)
    }
    others = {name for name in names - sys.stdlib_module_names if not name.startswith("gpface")}
    assert "numpy" in others
    assert [n for n in others if not declared & set(map(canonicalize_name, providers[n]))] == []


def test_the_images_lock_meets_every_requirement_and_names_no_host():
    text = (ROOT / "deploy" / "constraints.txt").read_text()
    pins = [Requirement(line) for line in text.splitlines() if not line.startswith("#")]
    for wanted in (*SERVING, *map(Requirement, PROJECT["optional-dependencies"]["train"])):
        versions = [next(iter(pin.specifier)).version for pin in pins if pin.name == wanted.name]
        assert versions and all(version in wanted.specifier for version in versions), wanted
    assert "://" not in text

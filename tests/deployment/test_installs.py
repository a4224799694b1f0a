"""Installs the project outside the checkout, as users and the image do."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import httpx
import pytest

from tests.conftest import TEST_DATA
from tests.pictures import ROOT, WOMAN, WOMAN_PATH
from tests.running import serving

pytestmark = pytest.mark.installs


def assert_serves(server):
    answer = httpx.post(f"{server.url}/classify", content=WOMAN).json()
    assert (answer["detector"], answer["faces"][0]["label"]) == ("builtin", "female")
    assert httpx.get(f"{server.url}/page/main.js").is_success
    return answer


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_serves(tmp_path, source):
    requirement = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, ROOT], check=True)
        (requirement,) = tmp_path.glob("*.whl")
        assert all(name.startswith("gpface") for name in zipfile.ZipFile(requirement).namelist())
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    subprocess.run([tmp_path / "venv/bin/pip", "install", "--quiet", requirement], check=True)
    gpface = tmp_path / "venv/bin/gpface"
    with serving([gpface], cwd=tmp_path) as server:
        assert_serves(server)
    for own in ("service", "training", "model_store"):
        (tmp_path / own).mkdir()
        (tmp_path / own / "__init__.py").write_text("raise SystemExit('a folder of the user')")
    one_line = f"import gpface; print(gpface.classify({str(WOMAN_PATH)!r}).faces[0].label)"
    assert (
        subprocess.check_output([tmp_path / "venv/bin/python", "-c", one_line], cwd=tmp_path)
        == b"female\n"
    )
    training = subprocess.run(
        [gpface, "train", ".", "--name", "a"], cwd=tmp_path, capture_output=True, text=True
    )
    assert "needs the train extra" in training.stderr
    shutil.rmtree(tmp_path / "venv")


@pytest.mark.skipif(os.geteuid() != 0, reason="changing user and mounts needs root")
def test_the_images_steps_serve_as_non_root_on_a_read_only_file_system():
    model = "accurate" if TEST_DATA else "default"
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        (root := Path(folder)).chmod(0o755)
        text = (ROOT / "Dockerfile").read_text().replace("\\\n", " ").replace("${MODEL}", model)
        text = re.sub(r"/(opt|var/lib)/gpface", rf"{root}\g<0>", text)
        steps = [line.split(None, 1) for line in text.splitlines() if re.match("[A-Z]", line)]
        last = dict(steps)

        (root / "src").mkdir()
        for name in re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE):
            subprocess.run(["cp", "-r", ROOT / name, root / "src"], check=True)
        building = os.environ | {"PATH": "/usr/bin:/bin"}
        for command in (command for kind, command in steps if kind == "RUN"):
            subprocess.run(command, shell=True, cwd=root / "src", env=building, check=True)
        shutil.rmtree(root / "src")

        user, group = last["USER"].split(":")
        read_only = 'mount -o remount,bind,ro / && mount -t tmpfs tmpfs /tmp && exec "$@"'
        command = ["unshare", "--mount", "sh", "-c", read_only, "sh"]
        command += ["setpriv", f"--reuid={user}", f"--regid={group}", "--clear-groups"]
        command += [
            "env",
            "HOME=/",
            *last["ENV"].split(),
            "GPFACE_HOST=127.0.0.1",
        ]
        with serving([*command, *json.loads(last["ENTRYPOINT"])], cwd="/", workers=2) as server:
            assert assert_serves(server)["model"]["name"] == model
            assert Path(f"/proc/{server.process.pid}").stat().st_uid == int(user) != 0
            check = json.loads(last["HEALTHCHECK"].partition("CMD")[2])
            subprocess.run(check, env=building | {"GPFACE_PORT": str(server.port)}, check=True)


def test_the_lowest_allowed_versions_pass_the_services_tests(tmp_path):
    python, uv = tmp_path / "venv/bin/python", [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "venv", "--python", sys.executable, tmp_path / "venv"], check=True)
    install = [*uv, "pip", "install", "--python", python]
    lowest = ["--resolution", "lowest-direct", "-r", ROOT / "pyproject.toml", "--extra", "test"]
    subprocess.run([*install, *lowest], check=True)
    subprocess.run([*install, "--no-deps", ROOT], check=True)
    subprocess.run([python, "-m", "gpface_cli", "--help"], check=True)
    tests = ["tests/service", "tests/pipeline/test_decoding.py", "tests/commands/test_train.py"]
    subprocess.run([python, "-m", "pytest", "-q", *tests], cwd=ROOT, check=True)
    shutil.rmtree(tmp_path / "venv")

"""The light Python client and the TypeScript client, as an app installs and uses them."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import recollect
from recollect import Client
from recollect_api.server.app import create_app
from tests.support import key_of

ROOT = Path(__file__).parents[2]
TYPESCRIPT = ROOT / "clients/typescript"


def run(*command, cwd, env=None, typed=None):
    options = {"cwd": cwd, "env": env, "input": typed, "capture_output": True, "text": True}
    result = subprocess.run(command, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def environment(server):
    """Points at the Brain `default` of the shared server, as an app's settings would."""
    server.command("status", check=True)
    url = str(server.http.base_url)
    return server.environment | {"RECOLLECT_URL": url, "RECOLLECT_KEY": key_of(server)}


def check_the_example(command, folder, environment):
    def chat(user, *lines):
        user += folder.name
        return run(*command, user, cwd=folder, env=environment, typed="\n".join(lines))

    assert chat("ines", "I live in Porto.", "I'm allergic to shellfish.") == "Noted.\nNoted.\n"
    assert chat("kofi", "Where do I live?") == "I know nothing of that.\n"
    shown = chat("ines", "I moved to Tartu.", "/profile", "/export")
    profile, _, exported = shown.partition('{"')
    assert re.search("## About the user.*Tartu.*shellfish", profile, re.S)
    assert "Porto" not in profile
    assert "Porto" in exported
    assert chat("ines", "Where do I live?") == "You told me: I moved to Tartu.\n"
    assert chat("ines", "/forget", "/profile") == "Erased 8 messages.\nI know nothing of you.\n"


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_light_client_runs_its_example(origin, environment, tmp_path):
    if origin == "wheel":
        # This builds the wheel from the source distribution.
        run(
            sys.executable, "-m", "build", "--outdir", "dist", ROOT / "clients/python", cwd=tmp_path
        )
        (wanted,) = tmp_path.glob("dist/*.whl")
    else:
        copy = tmp_path / "repository"
        for name in ("recollect", "clients/python"):
            shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(ROOT / "LICENSE", copy)
        identity = "-c", "user.name=Test", "-c", "user.email=test@example.com"
        for command in (["init"], ["add", "."], [*identity, "commit", "-m", "All"]):
            run("git", *command, cwd=copy)
        wanted = f"git+{copy.as_uri()}#subdirectory=clients/python"
    run(sys.executable, "-m", "venv", "--without-pip", "venv", cwd=tmp_path)
    python, pinned = tmp_path / "venv/bin/python", ROOT / "constraints.txt"
    run(sys.executable, "-m", "pip", "--python", python, "install", "-c", pinned, wanted, cwd=ROOT)

    installed = [path for path in tmp_path.glob("venv/lib/**/*") if path.is_file()]
    assert 1e6 < sum(path.stat().st_size for path in installed) < 20e6
    every_module = "import recollect.types; from recollect import AsyncClient, Client"
    unset = subprocess.run(
        [python, "-c", f"{every_module}; Client().status()"], cwd=tmp_path, env={}, stderr=-1
    )
    assert b"SetupError: set RECOLLECT_URL" in unset.stderr
    shutil.copy(ROOT / "examples/assistant.py", tmp_path)
    check_the_example([python, "assistant.py"], tmp_path, environment)


def test_the_three_distributions_have_one_version():
    light = tomllib.loads((ROOT / "clients/python/pyproject.toml").read_text())["project"]
    package = json.loads((TYPESCRIPT / "package.json").read_text())
    assert light["version"] == package["version"] == recollect.__version__
    assert "dependencies" not in package


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    """A copy of the TypeScript package, with its tools installed."""
    if not shutil.which("npm") and not os.environ.get("CI"):
        pytest.skip("npm is not installed")
    copy = tmp_path_factory.mktemp("typescript") / "package"
    shutil.copytree(TYPESCRIPT, copy, ignore=shutil.ignore_patterns("node_modules", "dist"))
    run("npm", "ci", cwd=copy)
    return copy


def test_typescripts_types_are_current_and_it_passes_its_checks(package):
    document = json.dumps(create_app(runtime=None, draining=None).openapi())
    run("npm", "run", "types", cwd=package, typed=document)
    is_current = len({(one / "src/schema.ts").read_text() for one in (package, TYPESCRIPT)}) == 1
    assert is_current, "run `make docs`"
    run("npm", "run", "check", cwd=package)


def test_typescript_has_pythons_names_and_passes_its_tests(package, environment, brain):
    run("npx", "tsc", "--noEmit", "false", "--outDir", "build", cwd=package)
    environment |= {"TEST_BRAIN": brain.name}
    assert "# fail 0" in run(
        "node",
        "--test",
        "--test-reporter=tap",
        "build/test/client.test.js",
        cwd=package,
        env=environment,
    )

    script = """
        import * as r from "./build/src/index.js";
        const codes = Object.fromEntries(Object.entries(r).map(([name, one]) => [name, one.code]));
        console.log(JSON.stringify([codes, Object.getOwnPropertyNames(r.Client.prototype)]));
    """
    codes, methods = json.loads(run("node", "--input-type=module", cwd=package, typed=script))
    errors = {*recollect.__all__} - {"AsyncClient", "Client", "__version__"}
    assert codes == {name: getattr(recollect, name).code for name in errors}
    in_python = {name for name in vars(Client) if name[0] != "_"} - {"close"}
    spelt = {re.sub("[A-Z]", lambda big: f"_{big[0].lower()}", name) for name in methods}
    assert spelt - {"constructor"} == in_python


def test_the_packed_typescript_client_runs_its_example(package, environment, tmp_path):
    run("npm", "pack", "--pack-destination", tmp_path, cwd=package)
    (tmp_path / "package.json").write_text("{}")
    run("npm", "install", "--no-audit", *tmp_path.glob("*.tgz"), cwd=tmp_path)
    shutil.copy(ROOT / "examples/assistant.mts", tmp_path)
    tools = package / "node_modules"
    options = "--strict", "--module", "nodenext", "--typeRoots", tools / "@types", "--types", "node"
    run(tools / ".bin/tsc", *options, "assistant.mts", cwd=tmp_path)
    check_the_example(["node", "assistant.mjs"], tmp_path, environment)

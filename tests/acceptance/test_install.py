"""Recollect as it is installed and first met."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import httpx

import recollect

ROOT = Path(__file__).parents[2]


def test_a_built_wheel_works_outside_the_checkout(new_server, tmp_path):
    def run(*command):
        options = {"cwd": tmp_path, "env": server.environment, "capture_output": True, "text": True}
        result = subprocess.run(command, **options)
        assert result.returncode == 0, result.stderr
        return result.stdout

    server, environment = new_server(BROWSER="true"), tmp_path / "venv"
    run(sys.executable, "-m", "build", "--outdir", "dist", ROOT)
    run(sys.executable, "-m", "venv", environment)
    run(environment / "bin/pip", "install", "--no-deps", *tmp_path.glob("dist/*.whl"))
    # Borrows the dependencies. A path added this way does not bring the editable install along.
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    where = run(environment / "bin/python", "-c", "import recollect_api as m; print(m.__file__)")
    assert where.startswith(str(packages))

    (tmp_path / "note.md").write_text("The ferry leaves at noon.")
    command = environment / "bin/recollect"
    assert run(command, "add", "note.md") == "1 created\n"
    assert "The ferry leaves at noon." in run(command, "recall", "ferry")
    sign_in = httpx.get(run(command, "open").strip(), trust_env=False)
    assert "Sign in to Recollect" in sign_in.text
    assert httpx.get(sign_in.url.join("static/console.js"), trust_env=False).status_code == 200
    run(command, "stop")
    assert "The ferry leaves at noon." in run(command, "recall", "ferry")


def test_the_demo_shows_a_chain(server):
    options = {"cwd": ROOT, "env": server.environment, "capture_output": True, "text": True}
    shown = subprocess.run([sys.executable, "-m", "demo"], **options).stdout
    assert "The Heron team carries its pager" in shown
    assert "path: [1] Invoicing mentions Ledgerline" in shown
    assert f"{os.sep}recollect stop" in shown


def test_the_public_surface():
    assert sorted(recollect.__all__) == [
        "AsyncClient",
        "ClaimConflict",
        "Client",
        "Conflict",
        "Forbidden",
        "InvalidInput",
        "NotFound",
        "RateLimited",
        "RecollectError",
        "SetupError",
        "TooLarge",
        "Unauthorized",
        "Unavailable",
        "__version__",
    ]

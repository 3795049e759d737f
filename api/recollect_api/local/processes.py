"""Starting, recognising and ending the servers' processes."""

import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from recollect.errors import SetupError
from recollect.store import disks
from recollect.text.cleaning import one_line


def spawn(command: Sequence[str | Path], log: Path, **options: Any) -> "subprocess.Popen[bytes]":
    """Start a process that outlives this one and its terminal."""
    with log.open("ab") as output:
        return subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            **options,
        )


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def recognised(pid_file: Path, argument: str) -> psutil.Process | None:
    """The process that a file names, unless its id has since gone to another program."""
    with suppress(OSError, ValueError, psutil.Error):
        process = psutil.Process(int(pid_file.read_text().partition("\n")[0]))
        if is_alive(process) and argument in process.cmdline():
            return process
    return None


def wait_for(condition: Callable[[], bool], timeout_s: float) -> bool:
    deadline = time.monotonic() + timeout_s
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.03)
    return True


def end(process: psutil.Process, polite: signal.Signals = signal.SIGTERM) -> None:
    """Ask a process to stop and wait for it, and kill it if it will not."""
    with suppress(psutil.NoSuchProcess):
        process.send_signal(polite)
        process.resume()
        if not wait_for(lambda: not is_alive(process), 45):
            process.kill()
            wait_for(lambda: not is_alive(process), 5)


def failure(what: str, log: Path) -> SetupError:
    """An error that quotes the line of a log most likely to name the cause."""
    if disks.is_full(log.parent):
        # The log could not take the line that says so.
        return SetupError(f"{what}: the disk of {log.parent} is full", code=disks.DISK_FULL)
    lines = [line for line in log.read_text(errors="replace").splitlines()[-40:] if line.strip()]
    telling = [line for line in lines if any(w in line for w in ("FATAL", "ERROR", "rror:"))]
    cause = one_line((telling or lines or ["it wrote nothing"])[-1], 400).removeprefix("error: ")
    return SetupError(f"{what}: {cause} (see {log})")

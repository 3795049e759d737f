"""Load the handbook, ask a question that no single page answers, and show the chain."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

COMMAND = os.path.relpath(Path(sys.executable).with_name("recollect"))
HANDBOOK = os.path.relpath(Path(__file__).with_name("handbook"))
QUESTION = "Who gets paged when customer invoices are not generated?"
NEXT = [
    ["recall", "PAY-4021", "--brain", "demo"],
    ["recall", "how do I undo a bad deploy", "--brain", "demo"],
    ["remember", "The Heron team is at an offsite until Friday.", "--brain", "demo"],
    ["open", "--brain", "demo"],
    ["add", "docs"],
    ["stop"],
]


def run(*arguments: str) -> None:
    print(f"\n$ {shlex.join([COMMAND, *arguments])}", flush=True)
    if status := subprocess.run([COMMAND, *arguments]).returncode:
        sys.exit(status)


def main() -> None:
    run("add", HANDBOOK, "--brain", "demo")
    run("recall", QUESTION, "--brain", "demo", "--limit", "2")
    print("No single page holds the answer. The `path` line shows how one led to the other.")
    print("\nTry next (the server keeps running until you stop it):")
    for arguments in NEXT:
        print(f"  {shlex.join([COMMAND, *arguments])}")


main()

"""The start of the `recollect` command."""

import sys


def main() -> None:
    """Run a command. A hook skips the command line's imports, since a prompt waits for it."""
    words = [word for word in sys.argv[1:] if word != "--connected"]
    if len(words) == 2 and words[0] == "hook" and not words[1].startswith("-"):
        from recollect_api.agents.hook import run_hook

        run_hook(words[1], only_if_connected="--connected" in sys.argv)
    from recollect_api.cli.main import main as run_command

    run_command()


if __name__ == "__main__":
    main()

"""The start of the `recollect` command."""

import sys


def main() -> None:
    """Run a command. A hook skips the command line's imports, since a prompt waits for it."""
    if sys.argv[1:2] == ["hook"] and sys.argv[2:] and "--help" not in sys.argv:
        from recollect_api.agents.hook import run_hook

        run_hook(sys.argv[2], only_if_connected="--connected" in sys.argv)
    from recollect_api.cli.main import main as run_command

    run_command()


if __name__ == "__main__":
    main()

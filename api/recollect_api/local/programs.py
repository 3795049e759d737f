"""Installing programs into the cache on first use, safe from interruption and from races."""

import asyncio
import shutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from recollect.errors import SetupError
from recollect.text.cleaning import one_line
from recollect_api.local.home import locked


def installed(folder: Path, what: str, install: Callable[[Path], None]) -> Path:
    """Fill `folder` once. It counts as installed only when a last file says so."""
    done = folder / ".complete"
    if not done.exists():
        with locked(folder.with_name(folder.name + ".lock")):
            if not done.exists():
                print(f"First run: installing {what} into {folder}", file=sys.stderr)
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                install(folder)
                done.touch()
    return folder


def from_conda_forge(folder: Path, what: str, specs: Sequence[str]) -> Path:
    """Packages that were downloaded whole are kept, so an interrupted install resumes."""

    async def install(prefix: Path) -> None:
        import rattler

        cache = folder.parent / "packages"
        records = await rattler.solve(
            ["conda-forge"],
            specs,
            gateway=rattler.Gateway(cache_dir=cache / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        megabytes = sum(record.size or 0 for record in records) / 1e6
        print(f"Downloading {len(records)} packages, {megabytes:.0f} MB", file=sys.stderr)
        await rattler.install(records, prefix, cache_dir=cache, execute_link_scripts=False)

    def run(prefix: Path) -> None:
        try:
            asyncio.run(install(prefix))
        except Exception as error:
            cause = one_line(str(error))
            raise SetupError(f"{what} could not be installed from conda-forge: {cause}") from error

    return installed(folder, what, run)

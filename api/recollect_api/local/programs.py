"""Installing programs into the cache on first use, safe from interruption and from races."""

import asyncio
import shutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from recollect.errors import SetupError
from recollect.text.cleaning import one_line
from recollect_api.local.home import cache_folder, locked

_TAGGER_VERSION = "3.8.0"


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


def from_conda_forge(
    folder: Path, what: str, specs: Sequence[str], *, data_only: bool = False
) -> Path:
    """Packages that were downloaded whole are kept, so an interrupted install resumes.

    `data_only` unpacks the one package named, without what it depends on.
    """

    async def install(prefix: Path) -> None:
        import rattler
        from rattler.package_streaming import download_and_extract

        cache = folder.parent / "packages"
        gateway = rattler.Gateway(cache_dir=cache / "index")
        if data_only:
            found = await gateway.query(["conda-forge"], ["noarch"], specs, recursive=False)
            newest = max(found[0], key=lambda record: record.build_number)
            print(f"Downloading {(newest.size or 0) / 1e6:.0f} MB", file=sys.stderr)
            await download_and_extract(rattler.Client(), newest.url, prefix, newest.sha256)
            return
        virtual = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], specs, gateway, virtual_packages=virtual)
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


def tagger() -> Path:
    """spaCy's small English model, which is not published where pip could find it."""
    folder = cache_folder() / f"en_core_web_sm-{_TAGGER_VERSION}"
    spec = f"spacy-model-en_core_web_sm=={_TAGGER_VERSION}"
    from_conda_forge(folder, "spaCy's English model", [spec], data_only=True)
    return folder / "site-packages/en_core_web_sm" / folder.name

"""Installs `plain_extractors.py` as a package of its own, which Recollect knows nothing of."""

import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

ENTRY_POINTS = """
[recollect.extractors]
plain = plain_extractors:Plain
blind = plain_extractors:Blind
faulty = plain_extractors:Faulty
misnamed = plain_extractors:Plain
missing = plain_extractors:Missing
quitting = plain_extractors:Quitting
unversioned = plain_extractors:Unversioned
"""


def install(folder):
    """Have pip install the package into `folder / "site"`, and return that path."""
    wheel, info = folder / "plain_extractors-1-py3-none-any.whl", "plain_extractors-1.dist-info"
    with ZipFile(wheel, "w") as archive:
        archive.write(Path(__file__).with_name("plain_extractors.py"), "plain_extractors.py")
        for name, text in {
            "METADATA": "Metadata-Version: 2.1\nName: plain-extractors\nVersion: 1\n",
            "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
            "entry_points.txt": ENTRY_POINTS,
            "RECORD": "",
        }.items():
            archive.writestr(f"{info}/{name}", text)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--no-deps"]
    subprocess.run([*pip, "--target", folder / "site", wheel], check=True, capture_output=True)
    return folder / "site"

"""Getting Neo4j Community and a Java to run it. It is GPL software, so it is never bundled."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from rich.console import Console

from recollect.errors import SetupError
from recollect.text.cleaning import one_line
from recollect_api.local.home import cache_folder
from recollect_api.local.programs import from_conda_forge, installed

VERSION = "5.26.30"
_JAVA_VERSIONS = (17, 21)
_COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"
_POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>local</groupId><artifactId>recollect-neo4j</artifactId><version>1</version>
  <dependencies><dependency>
    <groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{VERSION}</version>
  </dependency></dependencies>
</project>
"""


def java() -> Path:
    """The one on PATH if Neo4j supports it, or else one from conda-forge."""
    if found := shutil.which("java"):
        banner = subprocess.run([found, "-version"], capture_output=True, text=True).stderr
        major = re.search(r'version "(\d+)', banner)
        if major and int(major[1]) in _JAVA_VERSIONS:
            return Path(found)
    return _toolchain() / "lib/jvm/bin/java"


def jars() -> Path:
    return installed(cache_folder() / f"neo4j-{VERSION}", f"Neo4j {VERSION}", _fetch) / "lib"


def _toolchain() -> Path:
    return from_conda_forge(cache_folder() / "java-17", "Java and Maven", ["openjdk=17", "maven"])


def _fetch(folder: Path) -> None:
    """Maven keeps each jar that it has fetched, so an interrupted install resumes."""
    environment = dict(os.environ)
    maven = shutil.which("mvn") if shutil.which("java") else None
    if maven is None:
        maven = str(_toolchain() / "bin/mvn")
        environment["JAVA_HOME"] = str(_toolchain() / "lib/jvm")
    (folder / "pom.xml").write_text(_POM)
    log = folder / "maven.log"
    command = [maven, "--batch-mode", _COPY_JARS, "-DincludeScope=runtime", "-DoutputDirectory=lib"]
    with (
        log.open("w") as output,
        Console(stderr=True).status("Downloading Neo4j") as status,
        subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as child,
    ):
        files, errors = 0, []
        for line in child.stdout or ():
            output.write(line)
            errors += [line.removeprefix("[ERROR]")] if line.startswith("[ERROR]") else []
            files += "Downloaded from" in line
            status.update(f"Downloading Neo4j: {files} files")
    if child.returncode:
        cause = one_line(" ".join(errors[:3]), 600)
        raise SetupError(f"Maven could not fetch Neo4j: {cause} (see {log})")

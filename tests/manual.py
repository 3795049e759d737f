"""The pages of the manual and their code blocks."""

import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/**/*.md"))]

# By page and some words of the block. Every other block is run by test_examples.py.
_OF_AN_AGENT = "it configures another program; test_mcp.py covers both transports"
_CONNECTS = "it changes an agent's settings; test_connecting.py runs it in a scratch home"
NOT_RUN = {
    ("README.md", "make demo"): "it runs these tests; test_install.py runs the demo",
    ("README.md", "recollect connect"): _CONNECTS,
    ("agents.md", "recollect connect"): _CONNECTS,
    ("mcp.md", "mcp"): _OF_AN_AGENT,
    ("apps.md", "await memory"): "it is TypeScript; test_light_clients.py runs the example app",
    ("architecture.md", "→"): "it is a diagram",
    ("benchmarks.md", ""): "benchmarks take minutes and need data sets",
    ("chat-model.md", "CHAT_URL"): "it needs a model; test_ask.py has a stand-in on loopback",
    ("deployment.md", "docker compose"): "it needs Docker; test_team.py runs the file's commands",
    ("deployment.md", "proxy_pass"): "it configures nginx, and the page says that it is untested",
    ("deployment.md", "db.example"): "it needs other hosts; test_team.py migrates and serves so",
    (
        "extractors.md",
        "entry-points",
    ): "it is packaging; test_extractors.py installs such a package",
    ("likely-changes.md", "changes.fit"): "it needs data sets, and rewrites the weights",
    ("models.md", "[models]"): "it installs PyTorch; tests/extras covers it",
    ("models.md", "PROVIDER_URL"): "it calls a paid API; test_provider.py has one on loopback",
    ("postgres.md", "synchronous_mode"): "it configures Patroni; benchmarks/failover.py runs so",
    ("recall.md", "benchmarks.fit"): "it needs data sets, and rewrites the weights",
    ("recall.md", "Low confidence"): "it is output; test_documents.py checks it",
    ("recall.md", "Evidence from memory"): "it is output; test_context.py checks the format",
}


class Block(NamedTuple):
    page: Path
    language: str
    text: str

    @property
    def excuses(self):
        return [key for key in NOT_RUN if key[0] == self.page.name and key[1] in self.text]


BLOCKS = [
    Block(page, *found)
    for page in PAGES
    for found in re.findall(r"^ *```(\w*)\n(.*?)^ *```$", page.read_text(), re.M | re.S)
]

"""The console over plain HTTP, as a browser without scripts would use it."""

import re
from html import unescape
from typing import Any

import httpx

from recollect_api.console import paths
from recollect_api.proof.client import Brain


class Visitor:
    """Signed in with the key that `brain` uses. A path without a slash is inside that Brain."""

    def __init__(self, brain: Brain) -> None:
        origin = str(brain.http.base_url).rstrip("/")
        self.base = paths.IN_BRAIN.format(name=brain.name)
        self.http = httpx.Client(
            base_url=origin,
            headers={"Origin": origin},
            follow_redirects=True,
            trust_env=False,
            timeout=120,
        )
        key = brain.http.headers["Authorization"].removeprefix("Bearer ")
        page = self.http.post(paths.SIGN_IN, data={"key": key, "next": paths.BRAINS})
        self.form_token = re.findall(r'name="form_token" value="(\w+)"', page.text)[0]

    def get(self, path: str = "") -> httpx.Response:
        return self.http.get(self._address(path))

    def post(self, path: str = "", /, files: Any = None, **fields: Any) -> httpx.Response:
        form = {"form_token": self.form_token, **fields}
        return self.http.post(self._address(path), data=form, files=files)

    def links(self, page: httpx.Response) -> list[str]:
        """Those of a page that lead into the Brain."""
        found = re.findall(r'href="([^"#]+)', page.text)
        addresses = (page.url.join(unescape(one)).raw_path.decode() for one in found)
        return [one for one in dict.fromkeys(addresses) if one.startswith(self.base)]

    def crawl(self) -> dict[str, httpx.Response]:
        """Every page of the Brain that links lead to, by address."""
        pages, waiting = {}, [self.base]
        while waiting:
            if (address := waiting.pop()) not in pages:
                pages[address] = self.get(address)
                waiting += self.links(pages[address])
        return pages

    def _address(self, path: str) -> str:
        return path if path.startswith("/") else f"{self.base}/{path}".rstrip("/")

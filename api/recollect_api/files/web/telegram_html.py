"""Telegram Desktop's export in HTML, which is its default."""

import re
from collections.abc import Iterator

from lxml import etree

from recollect_api.files.file import File
from recollect_api.files.outline import squeezed
from recollect_api.files.turns import MEDIA, OTHER, Turn
from recollect_api.files.web.rendering import render

_STAMP = re.compile(r"(\d\d)\.(\d\d)\.(\d{4}) (\d\d:\d\d:\d\d)(?: UTC([+-]\d\d:\d\d))?")


def is_export(markup: str) -> bool:
    """Say whether a page is one of a chat's."""
    return 'class="page_body chat_page"' in markup[:5000] and 'class="history"' in markup[:5000]


def turns(file: File, markup: str) -> Iterator[Turn]:
    """Yield the messages. One that follows its speaker's last does not name them again."""
    root = etree.HTML(markup.encode(errors="replace"), etree.HTMLParser(encoding="utf-8"))
    header = root.find(".//div[@class='page_header']")
    title, speaker = "" if header is None else squeezed("".join(map(str, header.itertext()))), None
    for message in root.iterfind(".//div[@class='history']/div"):
        if (body := _child(message, "body")) is None or "service" in message.get("class", ""):
            file.report.left_out[OTHER] += 1
            continue
        speaker, date, forwarded = (
            _name(body) or speaker,
            _child(body, "date"),
            _child(body, "body"),
        )
        stamp = None if date is None else _STAMP.match(date.get("title", ""))
        said = body if forwarded is None else forwarded
        file.report.count(_child(said, "media_wrap") is not None, MEDIA)
        if (text := _child(said, "text")) is not None:
            page = render(etree.tostring(text, encoding="unicode", method="html", with_tail=False))
            file.report.count(page.struck, "struck passages in chats")
            yield Turn(
                id=message.get("id", "")[:100],
                role="user",
                text=page.text,
                author=speaker if forwarded is None else _name(forwarded) or "Forwarded",
                time=stamp.expand(r"\3-\2-\1T\4\5") if stamp else None,
                title=title,
            )


def _child(parent: etree._Element, name: str) -> etree._Element | None:
    return next((one for one in parent.iterchildren("div") if name in _classes(one)), None)


def _classes(element: etree._Element) -> list[str]:
    return element.get("class", "").split()


def _name(body: etree._Element) -> str | None:
    named = _child(body, "from_name")
    return None if named is None else squeezed(named.text or "")

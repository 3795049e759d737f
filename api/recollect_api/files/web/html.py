"""A web page's own title and main text."""

import re
from collections.abc import Iterator

from recollect.text.decoding import decode
from recollect_api.files.file import File, Source
from recollect_api.files.turns import Sources
from recollect_api.files.web import telegram_html
from recollect_api.files.web.rendering import render
from recollect_api.files.web.surroundings import survey
from recollect_api.files.web.titles import title_of

_CHARSET = re.compile(rb"""<(?:meta|\?xml)[^<>]*?(?:charset|encoding)\s*=\s*["']?([\w-]+)""", re.I)


def read(file: File) -> Iterator[Source]:
    markup = markup_of(file.content())
    if telegram_html.is_export(markup):
        yield from Sources(file).of(telegram_html.turns(file, markup))
        return
    around = survey(markup)
    page = render(markup, around)
    file.report.omit(page.struck, "struck passages")
    file.report.omit(page.links.left_out, "links, which are too many to be followed")
    file.report.count(page.passed_over, "menus, footers and other surroundings of web pages")
    title = title_of(page.text, page.title, around.shared_title)
    yield file.document("html", page.text, title, metadata=page.links.metadata)


def markup_of(content: bytes) -> str:
    """Return a page's source. An editor that saves it in another encoding leaves its label."""
    if not (label := _CHARSET.search(content, 0, 4096)):
        return decode(content)
    return decode(content[: label.start(1)] + content[label.end(1) :], label[1].decode())

"""Finding what surrounds a page's main text: its site's header, menus, side bars and footer.

To lose a part of the text is worse than to keep a menu, so an element goes only if the page's own
markup says what it is, and its size or its share of links agrees.
"""

import re
from dataclasses import dataclass, field

from recollect.errors import InvalidInput
from recollect_api.files.web.events import DEEPEST, Attributes, feed, is_unseen

_NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_CONTAINERS = {"div", "ul", "ol", "section", "header", "footer", "aside", "form", "dialog", "table"}
_SURE = {"footer", "contentinfo", "cookie", "cookies", "consent", "breadcrumb", "breadcrumbs"}
_SURE |= {"newsletter", "advert", "advertisement", "navbar", "masthead", "editsection"}
_IF_LINKS = set(
    """
    aside banner complementary header menu nav navbox navigation pager pagination promo related
    share sharing sidebar social subscribe toolbar widget skip catlinks recommended popular
    """.split()  # noqa: SIM905
)
# These are shares of the page's text outside links, and the last is of an element's own text.
_LEAST_MAIN, _LEAST_ARTICLE, _MOST_FURNITURE, _LINK_DENSE = 0.25, 0.6, 0.25, 0.4
_SHORT_FOOTER = 100


@dataclass(slots=True)
class _Element:
    """An element, by the numbers of its own start tag and of the last one inside it."""

    first: int
    names: set[str]
    chars: int
    link_chars: int
    last: int = 0
    is_in_content: bool = False

    @property
    def prose(self) -> int:
        return self.chars - self.link_chars

    def holds(self, number: int) -> bool:
        return self.first <= number <= self.last


@dataclass
class Surroundings:
    """Which elements to leave out, by the numbers of their start tags."""

    dropped: set[int] = field(default_factory=set)
    main: range | None = None
    """The elements of the main text, if the page marks it."""
    main_has_a_title: bool = False
    shared_title: str = ""
    """The title that the page gives for links to it."""


def survey(markup: str) -> Surroundings:
    """Read a page once through, and return what is to be left out of it."""
    page = _Survey()
    feed(markup, page)
    prose = page.chars - page.link_chars
    main = _main(page.named, prose)
    titles = page.titles(main)
    kept = [main.first, *titles] if main else titles
    dropped = {
        one.first
        for one in page.named
        if _is_furniture(one, prose) and not any(map(one.holds, kept))
    }
    inside = range(main.first, main.last + 1) if main else None
    return Surroundings(dropped, inside, bool(titles), page.shared_title)


def _main(named: list[_Element], prose: int) -> _Element | None:
    mains = [one for one in named if "<main>" in one.names and one.prose >= _LEAST_MAIN * prose]
    articles = [one for one in named if "<article>" in one.names and one.prose]
    outermost = [one for one in articles if not one.is_in_content]
    if len(mains) == 1 or (mains and mains[-1].holds(mains[0].first)):
        return mains[-1] if mains[-1].prose else None
    # Several articles are the posts of a thread, or the entries of a list.
    is_alone = len(outermost) == 1 and outermost[0].prose >= _LEAST_ARTICLE * prose
    return outermost[0] if is_alone else None


def _is_furniture(element: _Element, prose: int) -> bool:
    most = max(_MOST_FURNITURE * prose, min(_SHORT_FOOTER, prose - 1))
    if not element.chars or element.prose > most:
        return False
    # The footer of an article has its notes, and that of a quotation has its source.
    sure = _SURE - {"footer"} if element.is_in_content else _SURE
    is_link_dense = element.link_chars >= _LINK_DENSE * element.chars
    return bool(element.names & sure or (is_link_dense and element.names & (_IF_LINKS | _SURE)))


class _Survey:
    """Takes the parser's events, and measures the elements that have a telling tag or name."""

    def __init__(self) -> None:
        self.named: list[_Element] = []
        """In the order of their ends."""
        self.chars = self.link_chars = 0
        self.shared_title = ""
        self._headings: list[tuple[int, bool]] = []
        self._open: list[tuple[str, _Element | None]] = []
        self._number = self._links = self._content = 0
        self._unseen_from: int | None = None

    def titles(self, main: _Element | None) -> list[int]:
        """Return the number of the first `h1` of the content, whose header must stay."""
        return [at for at, inside in self._headings if (main.holds(at) if main else inside)][:1]

    def start(self, tag: str, attributes: Attributes) -> None:
        self._number += 1
        if len(self._open) > DEEPEST:
            raise InvalidInput("is nested too deeply")
        if self._unseen_from is None and is_unseen(tag, attributes):
            self._unseen_from = len(self._open)
        if tag == "meta" and attributes.get("property") == "og:title":
            self.shared_title = attributes.get("content", "")
        if tag == "h1":
            self._headings.append((self._number, self._content > 0))
        element = None
        if self._unseen_from is None and (names := _names(tag, attributes)):
            element = _Element(self._number, names, self.chars, self.link_chars)
            element.is_in_content = self._content > 0
        self._open.append((tag, element))
        self._count(tag, +1)

    def end(self, tag: str) -> None:
        if not self._open:
            return
        tag, element = self._open.pop()
        self._count(tag, -1)
        if self._unseen_from == len(self._open):
            self._unseen_from = None
        if element:
            element.last, element.chars = self._number, self.chars - element.chars
            element.link_chars = self.link_chars - element.link_chars
            self.named.append(element)

    def data(self, text: str) -> None:
        if self._unseen_from is None and self._open and self._open[-1][0] != "title":
            self.chars += (size := len(text.strip()))
            self.link_chars += size if self._links else 0

    def close(self) -> None:
        while self._open:
            self.end("")

    def _count(self, tag: str, step: int) -> None:
        self._links += step * (tag in ("a", "button"))
        self._content += step * (tag in ("article", "blockquote", "figure"))


def _names(tag: str, attributes: Attributes) -> set[str]:
    role = attributes.get("role", "")
    if "main" in (tag, role) or tag == "article":
        return {"<article>" if tag == "article" else "<main>"}
    if tag not in _CONTAINERS and tag != "span":
        return set()
    # A section's id is made from its heading, which may well be "Cookies" or "Navigation".
    is_a_section = tag == "section" or "section" in attributes.get("class", "").split()
    given = (
        f"{attributes.get('class', '')[:200]} {'' if is_a_section else attributes.get('id', '')}"
    )
    parts = {tag, role, *map(str.lower, _NAME_PART.findall(given[:400]))}
    return parts & (_SURE | _IF_LINKS)

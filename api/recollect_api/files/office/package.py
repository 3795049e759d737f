"""The XML parts of an Office or OpenDocument file, unpacked within limits."""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from lxml import etree

from recollect.errors import InvalidInput, RecollectError, TooLarge
from recollect_api.files import archives
from recollect_api.files.file import DOCUMENT_BYTES, OLE, File

Element = etree._Element
# Each takes about a kilobyte once parsed. A page has up to a thousand.
_MOST_ELEMENTS = 1_000_000


class Package:
    """A file's XML parts by name. Its pictures and other parts are only named."""

    def __init__(
        self, file: File, kind: str, limit: int = DOCUMENT_BYTES, elements: int = _MOST_ELEMENTS
    ) -> None:
        if file.stream.read(len(OLE)) == OLE:
            raise InvalidInput(f"is encrypted or in an old format; save it as a plain {kind}")
        self.parts: dict[str, bytes] = {}
        self._relations: dict[str, dict[str, str]] = {}
        with archives.opened(file, kind) as archive:
            self.names = [*dict.fromkeys(archive.namelist())]
            xml = [archive.getinfo(n) for n in self.names if n.endswith((".xml", ".rels"))]
            left = elements
            for part, content in zip(xml, archives.unpack(archive, xml, limit), strict=True):
                if (left := left - content.count(b"<") + content.count(b"</")) < 0:
                    raise TooLarge(f"has more than {elements:,} XML elements; split it")
                self.parts[part.filename] = content

    def tree(self, name: str | None) -> Element:
        """Parse a part. One that is missing is an empty element."""
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        return etree.fromstring(self.parts.get(name or "", b"<none/>"), parser)

    def related(self, part: str, id_or_kind: str | None) -> str | None:
        """Return the part that another refers to by an id, or by a kind such as `styles`."""
        if part not in self._relations:
            folder, name = posixpath.split(part)
            listed = self.tree(posixpath.join(folder, "_rels", f"{name}.rels"))
            known = self._relations[part] = {}
            for one in listed:
                target = posixpath.normpath(posixpath.join("/", folder, one.get("Target", "")))
                for key in (one.get("Id", ""), one.get("Type", "").rpartition("/")[2]):
                    known.setdefault(key, target.lstrip("/"))
        return self._relations[part].get(id_or_kind or "")

    def copy(self) -> io.BytesIO:
        """Return the parts as a zip file that is safe for a library to unpack."""
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as target:
            for name, part in self.parts.items():
                target.writestr(name, part)
        return content


@contextmanager
def reading(kind: str) -> Iterator[None]:
    """Name the cause of any error. That of a damaged part can be of any kind, and may quote it."""
    try:
        yield
    except (RecollectError, RecursionError):
        raise
    except Exception:
        raise InvalidInput(f"is damaged, or not a {kind} file") from None


def local(element: Element) -> str:
    """Return an element's name. The strict and the usual formats differ in their namespaces."""
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element | None, name: str) -> str | None:
    """Return an attribute by its name alone, and one with a namespace before one without."""
    given = () if element is None else sorted(element.items(), reverse=True)
    return next((str(v) for k, v in given if str(k).rpartition("}")[2] == name), None)


def at(element: Element | None, path: str) -> Element | None:
    """Return the first element on a path such as `pPr/numPr`."""
    return None if element is None else element.find("{*}" + path.replace("/", "/{*}"))


def setting(element: Element | None, path: str) -> str | None:
    """Return the value of a property."""
    return attribute(at(element, path), "val")


def is_on(element: Element | None, path: str) -> bool | None:
    """Say whether a property is switched on, or return None if it is not set."""
    found = at(element, path)
    return None if found is None else attribute(found, "val") not in ("0", "false", "off")

"""The zip files in which services export chats and pages. Any other zip file is refused."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import replace

from recollect.errors import InvalidInput, TooLarge
from recollect.text.decoding import decode
from recollect_api.files import archives, json_files, members, transcripts
from recollect_api.files.chats import slack, whatsapp
from recollect_api.files.file import BULK_BYTES, DOCUMENT_BYTES, File, NothingToRead, Source
from recollect_api.files.turns import Sources, Turn

# A large export is split into numbered files.
_CONVERSATIONS = re.compile(r"(?:.*/)?conversations(?:-\d+)?\.json", re.I)
_SLACK_DAY = re.compile(rf"(?:.*/)?[^/]+/{slack.DAY.pattern}", re.I)
_SLACK_LIST = re.compile(r"(?:.*/)?(?:(?:org_)?users|channels|groups)\.json", re.I)
_WHATSAPP = re.compile(r"(?:_chat|[^/]{0,200}WhatsApp[^/]*)\.txt", re.I)
_OTHER_CHAT = re.compile(r"(?:.*/)?(?:result\.json|messages\d*\.html|message_\d+\.json)", re.I)
_NOTION_PAGE = re.compile(r".* [0-9a-f]{32}(?:_all)?\.(?:md|html|csv)", re.I | re.S)
# Notion names this folder anew for each export, which would make new sources of its pages.
_NOTION_ROOT = re.compile(r"\AExport-[0-9a-f-]{36}/", re.I)
_INNER = re.compile(r"(?:.*/)?(?:Export-[^/]*|[^/]{0,200}conversations[^/]*)\.zip", re.I)
_MOST_FILES, _MOST_BYTES = 200_000, 4 * BULK_BYTES


def read(file: File) -> Iterator[Source]:
    yield from _Export(file).sources(file, is_inner=False)


class _Export:
    """An export, which may be zip files inside a zip file. The limits are for all of them."""

    def __init__(self, file: File) -> None:
        self._file, self._turns, self._bytes = file, Sources(file), 0

    def sources(self, zipped: File, *, is_inner: bool) -> Iterator[Source]:
        with archives.opened(zipped, "zip") as archive:
            names = sorted({name for name in archive.namelist() if not _is_litter(name)})
            if len(names) > _MOST_FILES:
                raise TooLarge(f"holds more than {_MOST_FILES:,} files; split it")
            wanted, reader = self._recognised(names, is_inner=is_inner)
            others = [name for name in {*names} - {*wanted} if not _SLACK_LIST.fullmatch(name)]
            self._file.report.count(len(others), "other files in exports")
            self._bytes += sum(archive.getinfo(name).file_size for name in wanted)
            if self._bytes > _MOST_BYTES:
                raise TooLarge(f"unpacks to more than {_MOST_BYTES >> 20:,} MiB; split it")
            yield from reader(archive, wanted)

    def _recognised(
        self, names: list[str], *, is_inner: bool
    ) -> tuple[list[str], Callable[[zipfile.ZipFile, list[str]], Iterator[Source]]]:
        if pages := [*filter(_NOTION_PAGE.fullmatch, names)]:
            # A database is exported twice: as its view shows it, and with all of its columns.
            views = {name.replace("_all.csv", ".csv") for name in pages if "_all.csv" in name}
            return [name for name in pages if name not in views], self._members
        for pattern, reader, applies in (
            (_CONVERSATIONS, self._conversations, True),
            (_SLACK_DAY, self._slack, any(map(_SLACK_LIST.fullmatch, names))),
            (_WHATSAPP, self._whatsapp, True),
            (_OTHER_CHAT, self._chats, True),
            (_INNER, self._inner, not is_inner),
        ):
            if applies and (wanted := [*filter(pattern.fullmatch, names)]):
                return wanted, reader
        if is_inner:
            return [], self._members
        raise NothingToRead("not a chat export or Notion's; unpack it first")

    def _conversations(self, archive: zipfile.ZipFile, names: list[str]) -> Iterator[Source]:
        file = self._file
        return self._each(
            archive, names, lambda _, text: transcripts.turns(file, json_files.items(text))
        )

    def _slack(self, archive: zipfile.ZipFile, names: list[str]) -> Iterator[Source]:
        lists = [one for one in archive.infolist() if _SLACK_LIST.fullmatch(one.filename)]
        known = slack.names_in(*archives.unpack(archive, lists, 4 * DOCUMENT_BYTES))

        def turns(name: str, text: str) -> Iterator[Turn]:
            return slack.turns(self._file, name.split("/")[-2], json_files.items(text), known)

        return self._each(archive, names, turns)

    def _whatsapp(self, archive: zipfile.ZipFile, names: list[str]) -> Iterator[Source]:
        return self._each(archive, names, lambda _, text: whatsapp.turns(self._file, text))

    def _each(
        self,
        archive: zipfile.ZipFile,
        names: list[str],
        turns: Callable[[str, str], Iterator[Turn]],
    ) -> Iterator[Source]:
        for name in names:
            content = _content(archive, name)
            try:
                yield from self._turns.of(turns(name, decode(content)))
            except (InvalidInput, TooLarge) as error:
                self._file.report.problems.append(f"{name}: {error}")

    def _chats(self, archive: zipfile.ZipFile, names: list[str]) -> Iterator[Source]:
        """Other programs use these names too, so only what turns out to be a chat goes in."""
        turns = (one for one in self._members(archive, names) if one.get("kind") == "turn")
        if (first := next(turns, None)) is None:
            raise NothingToRead("not a chat export or Notion's; unpack it first")
        yield first
        yield from turns

    def _members(self, archive: zipfile.ZipFile, names: list[str]) -> Iterator[Source]:
        for name in names:
            path = _NOTION_ROOT.sub("", name).replace("_all.csv", ".csv")
            yield from members.read(self._file, path, _content(archive, name), "its file")

    def _inner(self, archive: zipfile.ZipFile, names: list[str]) -> Iterator[Source]:
        for name in names:
            inner = replace(self._file, stream=io.BytesIO(_content(archive, name)))
            yield from self.sources(inner, is_inner=True)


def _content(archive: zipfile.ZipFile, name: str) -> bytes:
    (content,) = archives.unpack(archive, [archive.getinfo(name)], BULK_BYTES)
    return content


def _is_litter(name: str) -> bool:
    return name.endswith(("/", ".DS_Store")) or name.startswith("__MACOSX/")

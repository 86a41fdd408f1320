"""A workbook's archive: its list of sheets, and the text and styles that they share."""

import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser, fromstring
from xml.parsers.expat import errors

from jsonl_lint.core.facts.files import FILES
from jsonl_lint.core.findings import Unreadable
from jsonl_lint.files.storage import Stored, refuse_expansion
from jsonl_lint.files.tables.xlsx.rich_text import is_true, text_of
from jsonl_lint.files.tables.xlsx.styles import styles_of

LIMITS = FILES.workbook
TOO_LARGE = (
    "limit-exceeded",
    "the sheet is larger than a spreadsheet can be",
    "Open the workbook in a spreadsheet program, and save it.",
)
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    ParseError,
    LookupError,
    ValueError,
    OverflowError,
    RuntimeError,
    OSError,
)
_FEED_BYTES = 32 << 10


@contextmanager
def reading() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        if isinstance(error, ParseError) and error.code == errors.codes[errors.XML_ERROR_NO_MEMORY]:
            raise MemoryError from error
        message = "the file is not an XLSX workbook, or is damaged or protected by a password"
        raise Unreadable("unreadable-cell", message, "Save it again as an Excel workbook (.xlsx).") from error


class Tab(NamedTuple):
    title: str
    part: str
    is_visible: bool


class Book:
    """Elements are matched in any namespace, since Strict OOXML differs from the usual kind in little else."""

    def __init__(self, stored: Stored) -> None:
        self.stored = stored
        self.archive = zipfile.ZipFile(stored.seekable())
        refuse_expansion(stored.size, sum(part.file_size for part in self.archive.infolist()))
        # The names of parts ignore letter case, and some writers put backslashes in them.
        self._names = {name.lower().replace("\\", "/"): name for name in self.archive.namelist()}
        top = dict(self._links("").values())
        main = top["officeDocument"]
        links, root = self._links(main), self._tree(main)
        shared = dict(links.values())
        self.creator = self._tree(part).findtext("{*}creator") if (part := top.get("core-properties")) else None
        self.counts_from_1904 = any(is_true(node.get("date1904")) for node in root.iterfind("{*}workbookPr"))
        self.awaits_calculation = any(is_true(node.get("fullCalcOnLoad")) for node in root.iterfind("{*}calcPr"))
        self.tabs = []
        for node in root.iterfind("{*}sheets/{*}sheet"):
            # An old sheet of macros is listed with no part of its own.
            if link := next((value for key, value in node.items() if key.endswith("}id")), None):
                kind, part = links[link]
                if kind == "worksheet":
                    self.tabs.append(Tab(node.attrib["name"], part, node.get("state", "visible") == "visible"))
        self.styles = styles_of(self._tree(part)) if (part := shared.get("styles")) else []
        part = shared.get("sharedStrings")
        self.strings = [text_of(item) for _, item in self.streamed(self._bounded(part), ".")] if part else []

    def _links(self, part: str) -> dict[str, tuple[str, str]]:
        """By id: the kind and the name of each part that `part` refers to."""
        folder, file = posixpath.split(part.replace("\\", "/"))
        links = {}
        for node in self._tree(self._names[posixpath.join(folder, "_rels", f"{file}.rels").lower()]):
            target = posixpath.normpath(posixpath.join("/", folder, node.attrib["Target"])).lstrip("/")
            if name := self._names.get(target.lower()):
                links[node.attrib["Id"]] = node.attrib["Type"].rpartition("/")[2], name
        return links

    def _bounded(self, part: str) -> str:
        if self.archive.getinfo(part).file_size > LIMITS.part_bytes:
            message = f"the workbook has over {LIMITS.part_bytes >> 20} MiB of shared text or styles"
            raise Unreadable("limit-exceeded", message, "Save the sheet as CSV.")
        return part

    def _tree(self, part: str) -> Element:
        return fromstring(self.archive.read(self._bounded(part)))

    def streamed(self, part: str, path: str) -> Iterator[tuple[Element, Element]]:
        """The part's root so far, with each child of the element at `path`. A child is then dropped from the tree."""
        builder = TreeBuilder()
        # An element around the document gives a hold on it while it grows, without the cost of an event for each tag.
        around, parser = builder.start("around", {}), XMLParser(target=builder)
        with self.archive.open(part) as source:
            is_whole = False
            while not is_whole:
                parser.feed(block := source.read(_FEED_BYTES))
                if is_whole := not block:
                    parser.close()
                if not len(around) or (parent := around[0].find(path)) is None:
                    continue
                if len(parent) and len(parent[-1]) > LIMITS.columns:
                    raise Unreadable(*TOO_LARGE)
                is_whole |= parent is not around[0] and parent is not around[0][-1]
                children = parent[: None if is_whole else -1]
                del parent[: len(children)]
                yield from ((around[0], child) for child in children)

"""Opens a file of JSON records, and names the cause when it is something else."""

import re
from collections.abc import Iterator
from functools import cached_property

import webencodings

from jsonl_lint.core.facts.files import FILES
from jsonl_lint.core.findings import Finding, Fix, Place, Unreadable
from jsonl_lint.files.json.chunk import JsonChunk
from jsonl_lint.files.json.lines import FENCE, line_chunks
from jsonl_lint.files.json.spans import value_end
from jsonl_lint.files.json.values import MARK, is_json
from jsonl_lint.files.storage import BLOCK_SIZE, Stored

_REWRITE = Fix("safe", "splice", [])
"""Nothing to edit: writing out `blocks` is the fix."""

_ARRAY = rb"(?:\xef\xbb\xbf)?\s*+(?:" + FENCE + rb"\s*+)?\["
_NO_RECORDS = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(?:\[\s*+\]\s*+)?")


def refuse_other_content(head: bytes) -> None:
    for kind in FILES.signatures:
        if head.removeprefix(MARK).startswith(kind.starts.encode("latin-1")):
            raise Unreadable("not-json-lines", f"the file is {kind.name}", kind.hint)
    if head.count(b"\0", 0, 8) > 1:
        message = "the file is full of zero bytes: it is UTF-16 without a mark, UTF-32, or not text"
        raise Unreadable("invalid-encoding", message, "Export the file again, as UTF-8.")


class JsonFile:
    """JSON text, whatever holds the records."""

    numbered_by_line = False

    def __init__(self, stored: Stored) -> None:
        self.stored = stored
        self.name = stored.name
        self.size = stored.size
        self.faults: list[Finding] = []
        self._raw_head = next(stored.blocks(), b"")
        text, encoding = webencodings.decode(self._raw_head, "utf-8")
        self._encoding: str = encoding.name
        self.head: bytes = self._raw_head if self._encoding == "utf-8" else text.encode()
        """The first block of the text."""
        if self._encoding != "utf-8" and b"\0" not in self.head:
            hint = "Save it as UTF-8. In Windows PowerShell, > and Out-File write UTF-16."
            self.faults.append(Finding(Place(self.name), "the file is UTF-16", hint, _REWRITE, rule="invalid-encoding"))

    def blocks(self) -> Iterator[bytes]:
        """The text as UTF-8. Places and edits count its bytes."""
        if self._encoding == "utf-8":
            yield from self.stored.blocks()
            return
        try:
            yield from map(str.encode, webencodings.iter_decode(self.stored.blocks(), "utf-8", errors="strict")[0])
        except UnicodeDecodeError as error:
            message = f"the UTF-16 text is damaged: {error.reason}"
            raise Unreadable("invalid-encoding", message, "Export the file again, as UTF-8.") from error

    def chunks(self) -> Iterator[JsonChunk]:
        raise NotImplementedError


class DocumentFile(JsonFile):
    """One JSON document. With `records_key`, the array under that key is streamed as records."""

    def __init__(self, stored: Stored, records_key: str | None = None) -> None:
        super().__init__(stored)
        self._records_key = records_key

    def chunks(self) -> Iterator[JsonChunk]:
        from jsonl_lint.files.json.document import document_chunks, whole_document

        refuse_other_content(self.head)
        if not self.head.removeprefix(MARK).strip():
            raise Unreadable("empty-file", "the file is empty", "Restore its content.")
        if self._records_key:
            yield from document_chunks(self.name, self.blocks(), self._records_key)
        else:
            yield whole_document(self.name, self.blocks())


class LinesFile(JsonFile):
    """JSON Lines, or the same records in a form that can still be read."""

    def __init__(self, stored: Stored) -> None:
        super().__init__(stored)
        self._cr_only = b"\n" not in self.head.rstrip() and re.search(rb"\}[ \t]*\r\s*\{", self.head) is not None
        if self._cr_only:
            message, hint = "the lines end with CR alone", "Save the file with LF or CRLF line ends."
            self.faults.append(Finding(Place(self.name), message, hint, _REWRITE, rule="not-json-lines"))
        self.numbered_by_line = self._array_start is None

    def blocks(self) -> Iterator[bytes]:
        blocks = super().blocks()
        return (block.replace(b"\r", b"\n") for block in blocks) if self._cr_only else blocks

    @cached_property
    def _array_start(self) -> int | None:
        opening = re.match(_ARRAY + rb"(?=\s*+(?:[{\]\x22]|\[\s*+[\[{]|\Z)|[ \t\r]*+\n)", self.head)
        if not opening:
            return None
        first_line, _, rest = self.head.removeprefix(MARK).lstrip().partition(b"\n")
        return None if rest.strip() and is_json(first_line) else opening.end()

    @cached_property
    def is_one_object(self) -> bool:
        """Rather than one on each line."""
        text = self.head.removeprefix(MARK).lstrip()
        if not text.startswith(b"{") or re.search(rb"\}\s*\n\{", text):
            return False
        end = value_end(text, 0)
        if text[end:].strip():
            return b"\n" in text[:end] and not re.search(rb"(?m)^\{", text[1:])
        return len(self._raw_head) < BLOCK_SIZE or not any(b"\n{" in block for block in self.blocks())

    def chunks(self) -> Iterator[JsonChunk]:
        if _NO_RECORDS.fullmatch(self.head) and len(self._raw_head) < BLOCK_SIZE:
            return
        refuse_other_content(self.head)
        if self._array_start is not None:
            from jsonl_lint.files.json.document import array_chunks

            yield from array_chunks(self.name, self.blocks(), self._array_start)
        else:
            self._refuse_plain_text()
            yield from line_chunks(self.name, self.blocks())

    def _refuse_plain_text(self) -> None:
        text = self.head.removeprefix(MARK).lstrip()
        if text.startswith((b"{", b"[", b"```", b"//", b"#")) or not text:
            return
        lines = [line for line in map(bytes.strip, text.splitlines()[:200]) if line]
        objects = sum(line.startswith(b"{") for line in lines)
        if is_json(lines[0]) or objects * 10 > len(lines):
            return
        if any(separator in line for line in lines[:5] for separator in (b",", b";", b"\t")) and len(lines) > 1:
            hint = "Name it .csv, and use jsonl-lint convert."
            raise Unreadable("not-json-lines", "the file looks like a table (CSV or TSV), not JSON", hint)
        hint = 'Write each prompt as a JSON object on one line: {"prompt": "..."}.'
        raise Unreadable("not-json-lines", "the file is plain text, not JSON", hint)

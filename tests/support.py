"""Small datasets, and ways to run the product on them. Every test runs in an empty folder of its own."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import openpyxl

import jsonl_lint

ROOT = Path(__file__).parents[1]
SAMPLES = ROOT / "samples"
# Built in pieces, so that no scanner takes this file for a leak.
AWS_KEY = "AKIA" + "7Q" * 8


def write(name, content):
    """Bytes, text, a JSON document (a dict), or JSON lines (a list of values and of lines as text)."""
    if isinstance(content, dict):
        content = json.dumps(content, indent=4, ensure_ascii=False)
    if isinstance(content, list):
        content = lines(content)
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def lines(rows):
    return "".join((row if isinstance(row, str) else json.dumps(row, ensure_ascii=False)) + "\n" for row in rows)


def compact_lines(rows):
    """As convert writes them."""
    return lines(json.dumps(row, ensure_ascii=False, separators=(",", ":")) for row in rows)


def read(name):
    return Path(name).read_bytes().decode()


def document(name):
    return json.loads(read(name))


def records(name):
    return [json.loads(line) for line in Path(name).read_bytes().splitlines()]


def sums(count):
    return [
        {"prompt": f"Add {n} to 7.", "referenceResponse": str(n + 7), "category": ("Red", "Green", "Blue")[n % 3]}
        for n in range(count)
    ]


def question(number=1, **changes):
    fields = {"instruction": "Ask: {q}", "inputs": {"q": f"Q{number}"}, "outputs": f"A{number}", "meta": {"id": number}}
    return fields | changes


def check(content, **options):
    return jsonl_lint.check(write("data.jsonl", content), **options)


def found(report):
    return [(item.line, item.rule) for item in report]


def rules(report):
    return [item.rule for item in report]


def fixed(content, **options):
    jsonl_lint.fix(write("data.jsonl", content), **options)
    return read("data.jsonl")


def run(*arguments, code=None, stdin=b"", env=None, **options):
    done = subprocess.run(
        [sys.executable, "-m", "jsonl_lint", *map(str, arguments)],
        input=stdin,
        capture_output=True,
        env={**os.environ, "COLUMNS": "80", "PYTHONIOENCODING": "utf-8", **(env or {})},
        timeout=120,
        **options,
    )
    done.out, done.err = (stream.decode().replace("\r\n", "\n") for stream in (done.stdout, done.stderr))
    assert "Traceback" not in done.err, done.err
    assert code in (None, done.returncode), done.out + done.err
    return done


def workbook(name, rows, formats=(), merges=(), title="Quiz"):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = title
    for row in rows:
        sheet.append(row)
    for cell, number_format in formats:
        sheet[cell].number_format = number_format
    for area in merges:
        sheet.merge_cells(area)
    book.save(name)
    return name


def sample_folder():
    """A copy of the faultless MERA folder."""
    return shutil.copytree(SAMPLES / "Sums", "Sums", ignore=shutil.ignore_patterns("README*", "dataset_meta.json"))


@contextmanager
def editing(name):
    value = document(name)
    yield value
    write(name, value)

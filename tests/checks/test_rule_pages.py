"""Runs the examples on every rule's page. The notation is explained in rules/README.md."""

import json
import re
import shlex
import shutil
import subprocess
from itertools import takewhile
from pathlib import Path

import pytest
from support import ROOT, document, read, sample_folder, workbook, write

import jsonl_lint
from jsonl_lint.core.rulebook import RULES

BLOCK = re.compile(r'(?ms)^```\w+ title="([^"]+)"\n(.*?)^```$')


def expand(text):
    text = re.sub(r'<"([^"]+)" (\d+) times>', lambda match: match[1] * int(match[2]), text)
    text = re.sub(
        r"(?m)^(.*) <(\d+) lines>$",
        lambda match: "\n".join(match[1].replace("<n>", str(n)) for n in range(int(match[2]))),
        text,
    )
    text = re.sub(r"<U\+(\w+)>", lambda match: chr(int(match[1], 16)), text)
    return re.sub(rb"<0x(\w\w)>", lambda match: bytes([int(match[1], 16)]), text.encode())


def lay_out(page, heading):
    """Writes a section's files into a new folder, and gives the command's arguments."""
    section = page.split(f"## {heading}\n")[1].split("\n## ")[0]
    arguments = shlex.split(re.search(r"\$ jsonl-lint (.*)", page)[1])
    if any(argument.startswith("Sums") for argument in arguments):
        sample_folder()
    for title, body in BLOCK.findall(section):
        name, _, pointer = title.partition(" at ")
        if pointer:
            set_value(name, pointer, expand(body))
        elif body == "<absent>\n":
            Path(name).unlink()
        elif name.endswith(".xlsx"):
            workbook(name, [line.split(",") for line in body.splitlines()])
        else:
            write(name, expand(body))
    if "$ git add" in page:
        for command in (["init", "--quiet"], ["add", "Sums"]):
            subprocess.run(["git", *command], check=True)
    return [str(next(Path().glob(argument))) if "*" in argument else argument for argument in arguments]


def set_value(name, pointer, text):
    root = parent = document(name)
    *steps, last = (int(step) if step.isdigit() else step for step in pointer.split("/")[1:])
    for step in steps:
        parent = parent[step]
    if text == b"<absent>\n":
        del parent[last]
    else:
        parent[last] = json.loads(text)
    write(name, root)


def call(arguments, action=jsonl_lint.check, **more):
    paths = list(takewhile(lambda argument: not argument.startswith("--"), arguments))
    options = {name[2:]: arguments[index + 1] for index, name in enumerate(arguments) if name.startswith("--")}
    options = {{"metric": "metrics", "join": "joins"}.get(name, name): value for name, value in options.items()}
    if paths[0] == "convert":
        return jsonl_lint.convert(*paths[1:], **options).report
    return action(paths[0], **options, **more)


def contents():
    return {str(path): read(path).rstrip("\n") for path in Path().rglob("*.*") if ".json" in path.suffix}


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_examples(rule, monkeypatch, tmp_path):
    page = rule.page()
    if "$ git" in page and not shutil.which("git"):
        pytest.skip("needs git")
    assert page.startswith(f"# {rule.id}\n\n") and "## Why it matters" in page
    assert ("## Fix" in page) == bool(rule.fix)

    (tmp_path / "good").mkdir()
    monkeypatch.chdir(tmp_path / "good")
    assert call(lay_out(page, "Corrected")).diagnostics == []
    corrected = contents()

    (tmp_path / "bad").mkdir()
    monkeypatch.chdir(tmp_path / "bad")
    arguments = lay_out(page, "Failing example")
    report = call(arguments)
    assert set(report.by_rule) == {rule.id}
    assert all(item.message and item.hint.strip() for item in report)
    if rule.fix and rule.id != "invalid-encoding":
        assert {item.fix for item in report} == {rule.fix}
        assert call(arguments, jsonl_lint.fix, unsafe=rule.fix == "unsafe").diagnostics == []
        assert contents() == corrected or rule.id == "unbalanced-prompts", "only that fix has a choice"


def test_every_page_belongs_to_a_rule():
    assert {page.stem for page in (ROOT / "rules").glob("*/[a-z]*.md")} == set(RULES)

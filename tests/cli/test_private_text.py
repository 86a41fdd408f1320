"""A private MERA set's text goes only to a terminal, unless it is asked for."""

import io
import json
from pathlib import Path

import pytest
from support import document, editing, run, sample_folder, write

from jsonl_lint import check, fix
from jsonl_lint.cli.reports.privacy import Privacy
from jsonl_lint.core.wording import quote

COMMANDS = [
    "Sums",
    "Sums --all",
    "Sums/test.json",
    "Sums --format concise",
    "Sums --format json",
    "Sums --format github",
    "Sums --format sarif",
    "Sums --diff --unsafe-fixes",
    "stats Sums",
    "stats Sums --format json",
    "convert Sums out.jsonl --force",
]


class Screen(io.StringIO):
    def isatty(self):
        return True


def make_set(access="private"):
    sample_folder()
    with editing("Sums/test.json") as test:
        test["access"] = access
        for question in test["data"][:60]:
            question["outputs"] = "hushed "
            question["meta"]["categories"] = {"topic": "hushed"}
        test["data"][70]["outputs"] = "hushеd"
        test["data"][71]["remark"] = 1


@pytest.mark.parametrize("command", COMMANDS)
def test_no_report_quotes_it_unless_asked(command):
    make_set()
    held, shown = run(*command.split()), run(*command.split(), "--show-private")
    assert "hush" not in held.out + held.err and "--show-private" in held.out + held.err
    assert "hush" in shown.out and "--show-private" not in shown.out + shown.err
    assert held.returncode == shown.returncode


@pytest.mark.parametrize("command", ["Sums", "Sums --diff --unsafe-fixes", "stats Sums", "convert Sums out.jsonl"])
def test_a_public_set_is_quoted(command):
    make_set("public")
    done = run(*command.split())
    assert "hush" in done.out and "--show-private" not in done.out + done.err


def test_keys_and_places_stay():
    make_set()
    held = json.loads(run("Sums", "--format", "json").out)["diagnostics"]
    whole = check("Sums").diagnostics
    assert [(item["line"], item["path"]) for item in held] == [(item.line, item.path) for item in whole]
    messages = {item["rule"]: item["message"] for item in held}
    assert messages["unknown-key"] == 'unknown key "remark"'
    assert messages["mixed-alphabet"] == "a Cyrillic <private> is inside the Latin word <private>"


def test_a_key_inside_an_answer_is_text():
    make_set()
    with editing("Sums/test.json") as test:
        test["data"][0]["outputs"] = {"hushed": "a"}
    text = Path("Sums/test.json").read_text("utf-8").replace('"hushed": "a"', '"hushed": "a", "hushed": "b"')
    write("Sums/test.json", text)
    done = run("Sums", "--format", "json")
    assert "duplicate-key" in done.out and "hush" not in done.out


@pytest.mark.parametrize("command", ["Sums", "docs Sums"])
def test_an_example_that_repeats_a_question_is_private_too(command):
    make_set()
    with editing("Sums/test.json") as test:
        test["data"][0]["inputs"] = dict.fromkeys(test["data"][0]["inputs"], "hushed")
    metadata = document("Sums/raw_dataset_meta.json")
    metadata["data_example"]["inputs"] = test["data"][0]["inputs"]
    write("Sums/raw_dataset_meta.json", json.dumps(metadata))
    done = run(*command.split())
    assert "example-in-test" in done.out and "hush" not in done.out


@pytest.mark.parametrize("command", ["Sums", "docs Sums", "stats Sums", "convert Sums out.jsonl"])
def test_a_broken_file_is_private_too(command):
    make_set()
    write("Sums/test.json", Path("Sums/test.json").read_text("utf-8").replace('"hushed "', '"hushed" x"', 1))
    done = run(*command.split())
    assert done.out + done.err and "hush" not in done.out + done.err


@pytest.mark.parametrize(
    ("stream", "ci", "asked", "allowed"),
    [
        (Screen, "", False, True),
        (Screen, "true", False, False),
        (io.StringIO, "", False, False),
        (Screen, "1", True, True),
    ],
)
def test_where_it_may_go(stream, ci, asked, allowed, monkeypatch):
    monkeypatch.setenv("CI", ci)
    privacy = Privacy(stream(), asked)
    assert privacy.allows(private=False) and not privacy.held_back
    assert (privacy.allows(private=True), privacy.held_back) == (allowed, not allowed)


@pytest.mark.parametrize(
    "text", ['say "hushed" now', 'data" hushed "id', "hushed\\", 'a\\" hushed', '"', "hushed" * 20]
)
def test_no_text_ends_its_own_quotation(text):
    message = f"{quote(text)} is {quote('hushed')} elsewhere"
    assert Privacy(io.StringIO()).message(message, private=True) == "<private> is <private> elsewhere"


def test_a_lone_quote_in_a_message_hides_more_and_not_less():
    assert Privacy(io.StringIO()).message('Add " after "hushed".', private=True) == "Add <private>."


def test_the_library_holds_nothing_back():
    make_set()
    assert any("hush" in item.message for item in check("Sums"))
    lines, public, private = [], [], []
    fix("Sums", unsafe=True, diff=lines.append)
    fix("Sums", unsafe=True, diff=public.append, private_diff=private.append)
    assert b"hushed" in b"".join(lines) and (public, private) == ([], lines)

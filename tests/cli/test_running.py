"""Errors as they are printed, and the streams and arguments of Windows."""

import os
import subprocess
import sys
from unittest.mock import Mock

import pytest
from support import records, write
from typer.testing import CliRunner

from jsonl_lint import JobError
from jsonl_lint.__main__ import main
from jsonl_lint.cli import application, parsing
from jsonl_lint.cli.running import complain
from jsonl_lint.cli.streams import Pipe

COMMAND = "jsonl-lint convert a.jsonl b.jsonl" + " --map prompt=question" * 6


def test_details_and_commands_have_lines_of_their_own(capsys):
    details, commands = ("question  One?", "x\njsonl-lint y"), (("To go on:", COMMAND),)
    assert complain(JobError("a\njsonl-lint z is odd", "Choose.", details=details, commands=commands)) == 2
    assert capsys.readouterr().err.splitlines() == [
        "error: a\\njsonl-lint z is odd",
        "  question  One?",
        "  x\\njsonl-lint y",
        " help: Choose.",
        "",
        "To go on:",
        COMMAND,
    ]


@pytest.mark.parametrize("asked", [False, True])
def test_a_private_error(asked, capsys):
    complain(JobError('"hushed" is odd', 'Write "hushed".', details=("hushed",), private=True), asked)
    text = capsys.readouterr().err
    assert (text.count("hushed"), "--show-private" in text) == (3 if asked else 0, not asked)


def test_a_closed_pipe_keeps_the_verdict_of_a_diff():
    name = write("a.jsonl", [{"prompt": number} for number in range(900)])
    command = [sys.executable, "-m", "jsonl_lint", name, "--diff"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        process.stdout.close()
        assert process.wait() == 1


@pytest.mark.skipif(not hasattr(os, "eventfd"), reason="needs a file that refuses a write as invalid")
def test_an_invalid_write_is_a_closed_pipe():
    with Pipe(os.eventfd(0), "w") as pipe, pytest.raises(BrokenPipeError):
        pipe.write(b"x")


def test_typer_is_told_to_expand_nothing(monkeypatch):
    given = {}
    monkeypatch.setattr("jsonl_lint.cli.application", lambda arguments: given.update)
    monkeypatch.setattr("jsonl_lint.cli.streams.prepare_streams", lambda: None)
    monkeypatch.setattr("jsonl_lint.__main__.gc", Mock())
    monkeypatch.setattr("jsonl_lint.__main__.os", Mock())
    monkeypatch.setattr("jsonl_lint.__main__.sys", Mock(argv=["jsonl-lint"]))
    main()
    assert given["windows_expand_args"] is False


def test_where_the_shell_expands_nothing_only_paths_are_expanded(monkeypatch):
    monkeypatch.setattr(parsing, "_SHELL_LEAVES_PATHS", True)
    for name in ("a1.jsonl", "a2.jsonl", "a[1].jsonl"):
        write(name, [{"prompt": "Why?"}])
    assert "3 files" in CliRunner().invoke(application([]), ["a*.jsonl"]).output
    assert "a[1].jsonl" in CliRunner().invoke(application([]), ["a[1].jsonl"]).output
    CliRunner().invoke(
        application([]), ["convert", write("in.csv", "q\nWhy?\n"), "out.jsonl", "--template", "~ $PATH * {q}"]
    )
    assert records("out.jsonl") == [{"prompt": "~ $PATH * Why?"}]

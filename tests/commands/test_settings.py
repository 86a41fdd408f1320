"""The settings file."""

import json

import pytest
from support import read, rules, run, sample_folder, write

from jsonl_lint import JobError, check

UNANSWERED = [{"prompt": "One?", "note": 1}]


def test_the_nearest_file_with_settings_applies(monkeypatch):
    write("jsonl-lint.toml", 'task = "qa"\nignore = "unknown-key"\n[[overrides]]\npaths = ["a/free/"]\njob = "human"')
    write("a/pyproject.toml", "[tool.other]\nnot even toml")
    write("a/x.jsonl", UNANSWERED)
    write("a/free/y.jsonl", UNANSWERED)
    monkeypatch.chdir("a")
    assert [(item.file, item.rule) for item in check(".")] == [("x.jsonl", "missing-reference")]
    assert rules(check("x.jsonl", ignore="missing-reference")) == []
    assert rules(check("x.jsonl", select="unknown-key")) == rules(check("x.jsonl", isolated=True)) == ["unknown-key"]


def test_the_commands_own_options():
    write("pyproject.toml", '[tool.jsonl-lint]\nformat = "json"\nfix = true\nstrict = true\nmin-questions = 300')
    write("a.jsonl", ["", *UNANSWERED])
    assert json.loads(run("a.jsonl", "--no-fix", code=1).out)["summary"]["errors"] == 1
    assert [run("a.jsonl", *more).returncode for more in ([], ["--no-strict"])] == [1, 0]
    assert read("a.jsonl").startswith("{") and rules(check(sample_folder())) == ["few-questions"]


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("min_prompts = 5", "Did you mean min-prompts"),
        ('task = "clasification"', "Did you mean classification"),
        ('format = "sarrif"', "Did you mean sarif"),
        ('strict = "yes"', "true or false"),
        ('[[overrides]]\npaths = ["none"]\nignore = ["blank-lines"]', "Did you mean blank-line"),
        ('[[overrides]]\ntask = "qa"', "no paths"),
        ("task = qa", "line 1"),
    ],
)
def test_mistyped_settings(text, advice):
    write("jsonl-lint.toml", text + "\n")
    with pytest.raises(JobError, match=rf"jsonl-lint\.toml.*{advice}"):
        check(write("a.jsonl", UNANSWERED))


def test_settings_for_tables_leave_jsonl_alone():
    write("jsonl-lint.toml", 'map = ["prompt=q"]\nencoding = "cp1251"\nsheet = "Data"')
    assert rules(check([write("a.csv", "q\nДа?\n".encode("cp1251")), write("a.jsonl", [{"q": "Да?"}])])) == [
        "missing-key",
        "unknown-key",
    ]


def test_options_win_over_the_settings_for_fixes():
    write("jsonl-lint.toml", "diff = true\nfix = true")
    run(write("a.jsonl", [{"prompt": 1}]), "--fix", code=0)
    assert read("a.jsonl") == '{"prompt": "1"}\n'
    run(write("a.csv", "q\nWhy?\n"), "--map", "prompt=q", code=0)


@pytest.mark.parametrize("pattern", ["Sums", "Sums/*", "Sums/test.json"])
def test_an_override_reaches_a_mera_folder(pattern):
    write("jsonl-lint.toml", f'[[overrides]]\npaths = ["{pattern}"]\nmin-questions = 500')
    assert rules(check(sample_folder())) == ["few-questions"]


def test_a_pyproject_that_only_mentions_the_name():
    write("pyproject.toml", "tool = 1 # jsonl-lint")
    assert check(write("a.jsonl", [{"prompt": "Why?"}])).ok

"""Searching a directory, the commit hook, and paths that cannot be read."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from support import ROOT, read, rules, run, sample_folder, write

from jsonl_lint import JobError, check, fix

UNANSWERED = [{"prompt": "One?", "note": 1}]


def git(*arguments):
    command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def checked(*paths, **options):
    return [Path(file.file).as_posix() for file in check(paths, **options).files]


def test_a_search_skips_what_git_ignores_but_not_questions():
    sample_folder()
    git("init")
    write(".gitignore", "*.tmp.jsonl\nout/\ntest.json\n!\n")
    write("a/.gitignore", "!keep.tmp.jsonl\n")
    write("jsonl-lint.toml", 'exclude = ["old"]')
    write("web/test.json", {"data": [1]})
    write("env/pyvenv.cfg", "")
    for name in ("a/B.JSONL", "a/keep.tmp.jsonl", "a/x.tmp.jsonl", "out/c.jsonl", "old/d.jsonl", "env/e.jsonl"):
        write(name, UNANSWERED)
    found = checked(".")
    assert [name for name in found if not name.startswith("Sums/")] == ["a/B.JSONL", "a/keep.tmp.jsonl"]
    assert "Sums/test.json" in found
    assert checked("out", "old/d.jsonl") == ["out/c.jsonl", "old/d.jsonl"]
    assert checked("old/d.jsonl", force_exclude=True) == []
    with pytest.raises(JobError, match="nothing to check in old"):
        checked("a", "old")


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX links")
def test_a_link_loop():
    write("a/x.jsonl", UNANSWERED)
    Path("a/again").symlink_to(".")
    Path("loop.jsonl").symlink_to("loop.jsonl")
    assert checked("a") == ["a/x.jsonl"]
    with pytest.raises(JobError, match="symbolic links"):
        check("loop.jsonl")


def test_the_hook_passes_over_a_strangers_test_file():
    sample_folder()
    write("Sums/test.json", "{")
    report = check([write("film/shots.json", "[1, 2]"), "Sums/test.json"], force_exclude=True)
    assert {Path(item.file).parent.name for item in report} == {"Sums"}


@pytest.mark.parametrize(
    "patterns",
    [
        "*\n!*/\n!*.jsonl",
        "data/**\n!data/keep.jsonl",
        "data/**/",
        "data/*\n!data/deep",
        "data/\n!data/keep.jsonl",
        "*.jsonl\n!keep.jsonl",
        "*",
        "/*\n!/data",
        "deep/",
    ],
)
@pytest.mark.parametrize("tracked", [["top.jsonl"], ["top.jsonl", "data/deep/b.jsonl"]])
def test_a_search_finds_what_git_would_commit(patterns, tracked):
    git("init")
    write(".gitignore", patterns)
    for name in ("top.jsonl", "data/keep.jsonl", "data/a.jsonl", "data/deep/b.jsonl", "data/deep/er/c.jsonl"):
        write(name, UNANSWERED)
    git("add", "-f", *tracked)
    assert sorted(checked(".")) == sorted(git("ls-files", "-co", "--exclude-standard", "*.jsonl").split())


def test_a_folder_of_nothing_but_ignored_questions_is_found():
    git("init")
    write(".gitignore", "test.json")
    write("sets/One/test.json", read(sample_folder() + "/test.json"))
    assert "sets/One/test.json" in checked(".") and checked("sets") == ["sets/One/test.json"]


def test_an_inner_repository_has_its_own_patterns():
    git("init")
    git("init", "inner")
    write(".gitignore", "a.jsonl")
    write("inner/.gitignore", "b.jsonl")
    for name in ("inner/a.jsonl", "inner/b.jsonl", "node_modules/c.jsonl", "web/node_modules/d.jsonl"):
        write(name, UNANSWERED)
    git("add", "web")
    assert checked(".") == ["inner/a.jsonl", "web/node_modules/d.jsonl"]


def test_tracked_questions_are_seen_from_a_hook_in_a_linked_worktree(monkeypatch):
    git("init", "main")
    git("-C", "main", "commit", "--allow-empty", "-m", "Start")
    git("-C", "main", "worktree", "add", "../linked")
    monkeypatch.chdir("linked")
    git("add", "-f", sample_folder())
    home = git("rev-parse", "--absolute-git-dir").strip()
    monkeypatch.setenv("GIT_DIR", home)
    monkeypatch.setenv("GIT_INDEX_FILE", f"{home}/index")
    assert rules(check("Sums")) == ["tracked-questions"] * 2


def test_the_hook_takes_meras_names_only_as_mera_spells_them():
    pattern = re.search("files: '(.*)'", read(ROOT / ".pre-commit-hooks.yaml"))[1]
    names = ["a/B.JSONL", "Set/test.json", "shots.json", "Test.json", "a/SHOTS.json", "latest.json"]
    assert [name for name in names if re.search(pattern, name)] == names[:3]


@pytest.mark.parametrize("content", [{"inputs": [1], "outputs": [2]}, {"access": "admin"}, {"data": [1]}])
def test_one_of_meras_keys_does_not_make_a_test_file_meras(content):
    assert checked(write("fixtures/test.json", content), force_exclude=True) == []


def test_one_unreadable_path_raises_its_own_error():
    with pytest.raises(JobError, match="no such file") as raised:
        check("absent.jsonl")
    assert type(raised.value) is JobError


@pytest.mark.parametrize("work", [check, fix])
def test_several_paths_raise_with_the_report_on_the_rest(work):
    with pytest.raises(JobError, match=r"absent\.jsonl.*1 more failure") as raised:
        work(["absent.jsonl", write("odd.json", '[{"name": "x"}]'), write("z.jsonl", UNANSWERED)])
    report = raised.value.report
    assert (rules(report), report.errors, len(report.failures), report.ok) == (["unknown-key"], 0, 2, False)


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX links")
@pytest.mark.parametrize("form", ["table", "concise", "json", "github", "sarif"])
def test_a_search_goes_on_past_a_file_that_cannot_be_read(form):
    write("z.jsonl", UNANSWERED)
    Path("gone.jsonl").symlink_to("nowhere")
    done = run(".", "--format", form, code=2)
    assert "unknown-key" in done.out and "cannot read gone.jsonl" in done.out + done.err
    if form == "json":
        assert len(json.loads(done.out)["failures"]) == 1


def test_a_search_goes_on_past_a_folder_that_cannot_be_read(monkeypatch):
    def scandir(folder, real=os.scandir):
        if Path(folder).name == "locked":
            raise PermissionError(13, "Permission denied")
        return real(folder)

    write("locked/a.jsonl", UNANSWERED)
    write("open/b.jsonl", UNANSWERED)
    with monkeypatch.context() as patch, pytest.raises(JobError, match="cannot read locked") as raised:
        patch.setattr(os, "scandir", scandir)
        check(".")
    assert rules(raised.value.report) == ["unknown-key"]

"""A destination that someone else writes meanwhile is never replaced."""

import errno
import os
from pathlib import Path

import pytest
from support import read, write

from jsonl_lint import JobError
from jsonl_lint.files.staging import Staging


def tree():
    return {path.as_posix(): path.is_file() and read(path) for path in Path().rglob("*")}


def test_nothing_is_left_when_nothing_is_committed():
    with Staging(Path("new/folder")) as staging:
        assert tree() == {}
        staging.write("a", [b"ours"])
    assert tree() == {}


@pytest.mark.parametrize("before", [None, "other", "b"], ids=["new-folder", "new-file", "replaced-file"])
@pytest.mark.parametrize("moment", ["opened", "written", "last-check"])
@pytest.mark.parametrize("names", ["b", "ab"])
def test_what_another_run_wrote_stays(before, moment, names):
    def overtake(now):
        if now == moment:
            write("out/b", "their own")

    if before:
        write(f"out/{before}", "old")
    with pytest.raises(JobError, match="written by something else"), Staging(Path("out")) as staging:
        overtake("opened")
        for name in names:
            staging.write(name, [b"ours"])
        overtake("written")
        staging.commit(lambda: overtake("last-check"))
    assert tree() == {"out": False, "out/b": "their own"} | ({"out/other": "old"} if before == "other" else {})


def test_a_name_taken_between_two_moves_undoes_the_first(monkeypatch):
    def link_then_overtake(staged, target, link=os.link):
        link(staged, target)
        write("b", "their own")

    monkeypatch.setattr(os, "link", link_then_overtake)
    with pytest.raises(JobError, match="b was written"), Staging(Path()) as staging:
        staging.write("a", [b"ours"])
        staging.write("b", [b"ours"])
        staging.commit()
    assert tree() == {"b": "their own"}


def test_two_runs_may_put_their_files_into_one_new_folder():
    with Staging(Path("out")) as first, Staging(Path("out")) as second:
        first.write("a", [b"first"])
        second.write("b", [b"second"])
        first.commit()
        second.commit()
    assert tree() == {"out": False, "out/a": "first", "out/b": "second"}


def test_a_file_system_without_links(monkeypatch):
    def refuse(*_):
        raise OSError(errno.EPERM, "no links")

    monkeypatch.setattr(os, "link", refuse)
    write("old", "old")
    with Staging(Path()) as staging:
        staging.write("old", [b"replaced"])
        staging.write("new", [b"added"])
        staging.commit()
    assert tree() == {"old": "replaced", "new": "added"}

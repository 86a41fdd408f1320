"""Several processes give what one gives, and a failure anywhere loses nothing."""

import csv
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import AWS_KEY, lines, read, run, sums, write

import jsonl_lint
from jsonl_lint import JobError
from jsonl_lint.checks import runner

ROWS = [{**row, "prompt": f"{row['prompt']} 100% {'Сложи. ' * 25}", "weight": 1.5} for row in sums(3000)]
FAULTY = [*ROWS[:1500], "{broken", "", {"Prompt": AWS_KEY, "category": "red"}, *ROWS[1500:], ROWS[7]]

posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals and limits")


def everything(folder):
    folder.mkdir()
    write("in.jsonl", FAULTY)
    with Path("in.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([ROWS[0], *(row.values() for row in ROWS), [" spaced "], "abcde"])
    summaries = [
        jsonl_lint.convert("in.jsonl", "Set", skip_invalid=True, shots=3, force=True),
        jsonl_lint.convert("Set", "back.jsonl", keep="weight", sample=900, force=True),
        jsonl_lint.convert("in.csv", "table.jsonl", skip_invalid=True, ignore="too-many-records", force=True),
        jsonl_lint.convert("Set", "hub", to="hub", keep=["weight", "category"], force=True),
    ]
    reports = [jsonl_lint.check("in.jsonl"), jsonl_lint.check("Set"), jsonl_lint.fix("in.jsonl", unsafe=True)]
    files = [
        Path(name).read_bytes()
        for name in ("in.jsonl", "Set/test.json", "back.jsonl", "table.jsonl", "hub/data/test.parquet")
    ]
    described = jsonl_lint.stats("Set"), jsonl_lint.build_docs("Set").report.diagnostics
    Path("Set").rename(folder / "Set")
    assert all(summary.ok for summary in summaries)
    return (
        [vars(summary) | {"report": summary.report.diagnostics} for summary in summaries],
        list(map(list, reports)),
        files,
        described,
    )


def test_the_same_results_as_one_process(monkeypatch):
    alone = everything(Path("alone"))
    monkeypatch.setattr(runner, "SMALLEST_SHARED_FILE", 500_000)
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: range(3), raising=False)
    assert everything(Path("shared")) == alone


def test_an_error_in_a_worker_is_the_same_error(monkeypatch):
    content = lines(ROWS).encode("utf-16")[:-3]
    alone = jsonl_lint.check(write("in.jsonl", content)).diagnostics
    monkeypatch.setattr(runner, "worker_count", lambda source: 2)
    assert jsonl_lint.check("in.jsonl").diagnostics == alone


def test_a_killed_worker_is_never_a_pass(monkeypatch):
    started, start = [], subprocess.Popen
    monkeypatch.setattr(runner, "worker_count", lambda source: 2)
    monkeypatch.setattr(
        subprocess, "Popen", lambda *given, **more: started.append(start(*given, **more)) or started[-1]
    )
    with pytest.raises(JobError, match="worker process ended"):
        jsonl_lint.convert(write("in.jsonl", ROWS * 8), "Set", progress=lambda *_: started[1].kill())
    assert None not in [worker.poll() for worker in started]
    assert [path.name for path in Path().iterdir()] == ["in.jsonl"]


@posix
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
@pytest.mark.parametrize("work", ["fix('in.jsonl')", "convert('in.jsonl', 'Set')"])
def test_ended_just_before_the_move(work, ending):
    before = read(write("in.jsonl", ["", *sums(3)]))
    interrupt = f"os.rename = os.replace = lambda *_: signal.raise_signal(signal.{ending})"
    program = f"import os, signal, jsonl_lint; {interrupt}; jsonl_lint.{work}"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).returncode == -getattr(signal, ending)
    assert read("in.jsonl") == before and not Path("Set").exists()
    assert eval(f"jsonl_lint.{work}").ok and jsonl_lint.check(".").ok == work.startswith("fix")


@posix
def test_a_full_disk():
    import resource

    before = read(write("in.jsonl", ["", *ROWS[:900]]))
    limit = {
        "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)),
        "env": {"PYTHONDONTWRITEBYTECODE": "1"},
    }
    for arguments in (
        "in.jsonl --fix",
        "convert in.jsonl Set",
        "convert in.jsonl out.xlsx",
        "convert in.jsonl qa.jsonl --split",
    ):
        assert "file too large" in run(*arguments.split(), code=2, **limit).err
    assert read("in.jsonl") == before and [path.name for path in Path().iterdir()] == ["in.jsonl"]

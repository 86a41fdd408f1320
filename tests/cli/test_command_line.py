"""The command line: reports, streams and exit codes."""

import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from rich.cells import cell_len
from support import SAMPLES, compact_lines, lines, records, run, sums, write

import jsonl_lint

MESSY = [
    {"prompt": "Сколько камер в сердце человека, если верить учебнику за восьмой класс?", "referenceResponse": 4},
    '{"prompt": "漢字 🙂 [/INST] [red] "quoted"", "referenceResponse": "x"}',
    {"prompt": "Clear\x1b[2J the screen", "[/b]\n": 1},
    *({"prompt": f"Q{n}"} for n in range(30)),
]


@pytest.mark.parametrize("width", [80, 120])
def test_the_table(width, snapshot):
    assert run(write("data.jsonl", MESSY), "--task", "qa", env={"COLUMNS": str(width)}, code=1).out == snapshot


@pytest.mark.parametrize("encoding", ["utf-8", "ascii", "cp1252"])
def test_the_table_fits_any_console(encoding):
    env = {"COLUMNS": "60", "PYTHONIOENCODING": encoding}
    text = subprocess.run(
        [sys.executable, "-m", "jsonl_lint", write("data.jsonl", MESSY)], capture_output=True, env=os.environ | env
    ).stdout.decode(encoding)
    assert {cell_len(line) for line in text.splitlines() if line[0] in "│|"} == {60}
    assert "\x1b" not in text


def test_all_lists_every_finding():
    assert run(write("data.jsonl", MESSY), "--task", "qa", "--all").out.count("no reference") == 31


def test_concise_and_json():
    write("data.jsonl", [*sums(1), {"prompt": 5}])
    done = run("data.jsonl", "--format", "concise", code=1)
    assert done.out == 'data.jsonl:2:12: error wrong-type "prompt" is a number, not text\n'
    assert "1 error" in done.err
    report = json.loads(run("--format", "json", "data.jsonl", code=1).out)
    assert report["diagnostics"] == [
        {
            "rule": "wrong-type",
            "severity": "error",
            "file": "data.jsonl",
            "line": 2,
            "column": 12,
            "path": "/prompt",
            "cell": None,
            "message": '"prompt" is a number, not text',
            "hint": "Put it in quotes.",
            "fix": "safe",
            "related": [],
        }
    ]
    assert report["summary"] == {"files": 1, "records": 2, "errors": 1, "warnings": 0, "fixed": 0}


@pytest.mark.skipif(os.name == "nt", reason="quotes for a POSIX shell")
def test_the_printed_command_fixes_the_file():
    name = write("it's $(mine).jsonl", ["", *sums(1)])
    last = run(name, "--task", "qa", code=1).out.splitlines()[-1]
    run(*shlex.split(last.partition("jsonl-lint ")[2]), code=0)
    assert records(name) == sums(1)


def test_strict():
    write("data.jsonl", [{"prompt": "x", "note": 1}])
    assert [run("data.jsonl", *options).returncode for options in ([], ["--strict"])] == [0, 1]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("absent.jsonl", "no such file"),
        ("covnert a.jsonl Set", "Did you mean convert?"),
        ("rule blank", "unknown rule"),
        ("convert a.jsonl out.txt", "--to"),
    ],
)
def test_exit_2(arguments, advice):
    done = run(*arguments.split(), code=2)
    assert advice in done.err and not done.out


def test_data_on_stdout_moves_the_summary_to_stderr():
    done = run("convert", "-", "-", stdin=lines(sums(2)).encode(), code=0)
    assert done.out == compact_lines(sums(2)) and "2 records in" in done.err


def test_a_conversions_summary(snapshot):
    shutil.copy(SAMPLES / "broken.jsonl", ".")
    steps = ["broken.jsonl Quiz", "broken.jsonl Quiz --skip-invalid", "Quiz back.jsonl --task qa"]
    assert "\n".join(run("convert", *step.split()).out for step in steps) == snapshot


def test_a_closed_pipe_keeps_the_verdict():
    command = [sys.executable, "-m", "jsonl_lint", write("data.jsonl", [{"prompt": ""}] * 5000), "--all"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 1)


def test_help_version_and_pages():
    assert run("--version").out == f"jsonl-lint {jsonl_lint.__version__}\n"
    assert "jsonl-lint convert MyDataset back.jsonl" in run("--help").out
    assert "<bool>" not in run("--help").out + run("check", "--help").out
    assert "near-duplicate" in run("rule").out
    assert '    {"prompt": " ", "referenceResponse": "Lima"}\n' in run("rule", "empty-prompt").out


@pytest.mark.parametrize("arguments", ["in.csv --task qa --ignore secret --no-strict", "convert in.csv out.jsonl"])
def test_text_options_do_not_load_pydantic(arguments):
    write("in.csv", "question,answer\nOne?,1\n")
    imports = run(*arguments.split(), code=0, env={"PYTHONPROFILEIMPORTTIME": "1"}).err
    assert "typer" in imports and "pydantic" not in imports


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("convert in.csv", "Missing argument"),
        ("check --task qa", "Missing argument"),
        ("convert in.csv out.jsonl --sample many", "--sample"),
        ("in.csv --format pretty", "--format"),
    ],
)
def test_typer_still_refuses_what_it_cannot_convert(arguments, complaint):
    assert complaint in run(*arguments.split(), code=2).err


def test_the_library_prints_nothing_and_loads_only_what_it_needs():
    program = (
        f"import sys, jsonl_lint; assert jsonl_lint.check({str(SAMPLES / 'qa.jsonl')!r}).ok;"
        "heavy = {'typer', 'rich', 'ftfy', 'rapidfuzz', 'jsonlines', 'openpyxl', 'pyarrow', 'boto3'};"
        "assert not heavy & set(sys.modules), heavy & set(sys.modules);"
        f"assert jsonl_lint.convert({str(SAMPLES / 'qa.jsonl')!r}, 'Set').ok;"
        "assert not {'typer', 'rich'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_every_stream_is_checked():
    report = jsonl_lint.check([io.BytesIO(b'{"prompt": "One?"}'), io.BytesIO(b'{"prompt": 2}')])
    assert (report.records, [(item.file, item.rule) for item in report]) == (2, [("<stream 2>", "wrong-type")])


@pytest.mark.parametrize("width", [40, 80])
def test_long_messages_and_names_wrap_inside_the_frame(width):
    names = [write(f"{'漢字' * 25}{n}.jsonl", [{"prompt": "x", "漢字 " * 20: 1}]) for n in range(2)]
    text = run(*names, env={"COLUMNS": str(width)}).out
    framed = [line for line in text.splitlines() if line[0] in "╭├│╰"]
    assert {cell_len(line) for line in framed} == {width} and "".join(framed).count("漢") >= 2 * (25 + 16)


def test_colour_changes_nothing_else():
    plain = run(write("data.jsonl", MESSY)).out
    coloured = run("data.jsonl", env={"FORCE_COLOR": "1", "TERM": "xterm-256color", "NO_COLOR": ""}).out
    assert coloured != plain and re.sub("\x1b\\[[0-9;]*m", "", coloured) == plain

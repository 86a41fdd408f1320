"""The README and the manual say what the product does."""

import doctest
import re
import shlex
import shutil

import pytest
from support import ROOT, SAMPLES, document, read, records, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.fixture(autouse=True)
def samples():
    shutil.copytree(SAMPLES, "samples")


def commands(page):
    found = re.findall(r"(?m)^ *jsonl-lint (.*)$|\| `jsonl-lint (.*)` \|", read(ROOT / page).replace("\\\n", ""))
    return [shlex.split("".join(match), comments=True) for match in found]


def test_the_readmes_reports():
    table, conversion = re.findall(r"(?s)\$ jsonl-lint (.*?)\n(.*?)```", read(ROOT / "README.md"))
    for (arguments, shown), code in ((table, 1), (conversion, 0)):
        assert run(*arguments.split(), code=code).out == shown


@pytest.mark.parametrize("page", ["check", "convert", "sources"])
def test_commands_on_the_samples(page):
    examples = [words for words in commands(f"docs/{page}.md") if re.search("samples/|MyDataset", " ".join(words))]
    assert examples
    for words in examples:
        run(*words, code=0)


def test_the_bedrock_walk_through(s3, bucket):
    key = "results/shop-1/a1b2c3/models/nova/taskTypes/General/datasets/judge/d4e5_output.jsonl"
    s3.upload_file("samples/shop/shop-1_output.jsonl", bucket, key)
    for words in commands("docs/bedrock.md"):
        run(*(word.replace("my-bucket", bucket) for word in words), code=0)
    inputs = [
        {key: record[key] for key in ("recordId", "modelInput")} for record in records("samples/shop/batch.jsonl.out")
    ]
    assert sorted(inputs, key=str) == sorted(records("batch.jsonl"), key=str)
    assert records("judge.jsonl") == [result["inputRecord"] for result in records("samples/shop/shop-1_output.jsonl")]
    assert document("job.json")["jobName"] == "shop-1"
    assert len(records("hard.jsonl")) == 3
    assert read("reviewed.jsonl") == read("rag.jsonl")


def test_the_reports_on_the_bedrock_page():
    reports = re.findall(r"(?s)\$ jsonl-lint (.*?)\n(.*?)(?:\.\.\.\n)?```", read(ROOT / "docs/bedrock.md"))
    assert reports
    for arguments, shown in reports:
        assert run(*arguments.split(), code=0).out.startswith(shown)


@pytest.mark.parametrize("page", ["python", "bedrock"])
def test_the_python_examples(page):
    result = doctest.testfile(str(ROOT / f"docs/{page}.md"), module_relative=False, encoding="utf-8")
    assert result.attempted and not result.failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    assert all((page.parent / target).exists() for target in re.findall(r"\]\(([^)#]+)", read(page)))

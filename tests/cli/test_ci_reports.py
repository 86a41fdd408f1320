"""GitHub's annotations, and SARIF."""

import json
from pathlib import Path

import pytest
from sarif_pydantic import Sarif
from support import AWS_KEY, editing, run, sample_folder, write

from jsonl_lint.cli.reports.ci import _described
from jsonl_lint.core.rulebook import RULES


def sarif_run(*arguments, **options):
    (log,) = json.loads(run(*arguments, "--format", "sarif", **options).out)["runs"]
    return log


def test_sarif_is_read_by_another_library():
    write("a #1.txt", [{"prompt": "Ж", "[x](y) {0}": 1}, {"prompt": "Ж"}])
    (log,) = Sarif.model_validate_json(run("a #1.txt", "--format", "sarif", code=1).out).runs
    whole, key, repeat = log.results
    assert whole.locations[0].physical_location.artifact_location.uri == "a%20%231.txt"
    assert key.locations[0].physical_location.region.start_column == 17
    assert r"\[x\](y) {{0}}" in key.message.text
    assert repeat.rule_id in {rule.id for rule in log.tool.driver.rules}


def test_annotations_hold_no_command_of_the_users():
    done = run(write("a%,b.jsonl", [{"prompt": "x", "100%\n::stop-commands::x": 1}]), "--format", "github", code=0)
    (line,) = done.out.splitlines()
    assert line.startswith(
        "::warning file=a%25%2Cb.jsonl,line=1,col=17,title=jsonl-lint unknown-key"
        '::a%25,b.jsonl:1:17: unknown-key unknown key "100%25'
    )


@pytest.mark.parametrize("form", ["github", "sarif"])
def test_ci_reports_quote_no_private_text_or_secret(form):
    sample_folder()
    with editing("Sums/test.json") as test:
        test["access"] = "private"
        test["data"][0] |= {"outputs": "Тaйна", "Тайна": 1, "instruction": "{Тайна}"}
    done = run("Sums", write("a.jsonl", [{"prompt": "x", AWS_KEY: 1}]), "--format", form, code=1)
    text = json.dumps(json.loads(done.out), ensure_ascii=False) if form == "sarif" else done.out
    assert "mixed-alphabet" in text and "йна" not in text + done.err and AWS_KEY not in text


def test_every_rule_has_the_texts_that_github_requires():
    for rule in map(_described, RULES.values()):
        assert 0 < len(rule["shortDescription"]["text"]) < len(rule["fullDescription"]["text"]) <= 1024, rule["id"]
        assert rule["help"]["text"]


def test_every_region_is_whole():
    results = sarif_run(write("a.txt", [{"prompt": 1234}]))["results"]
    regions = [result["locations"][0]["physicalLocation"]["region"] for result in results]
    assert regions == [
        {"startLine": 1, "startColumn": 1, "endLine": 1, "endColumn": 2},
        {"startLine": 1, "startColumn": 12, "endLine": 1, "endColumn": 16},
    ]


def test_addresses_start_at_the_top_of_the_repository():
    Path(".git").mkdir()
    write("evals/a.jsonl", [{"prompt": 1}])
    for name in ("a.jsonl", Path("evals/a.jsonl").resolve()):
        (result,) = sarif_run(name, cwd="evals")["results"]
        assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "evals/a.jsonl"
        assert run(name, "--format", "github", cwd="evals").out.startswith("::error file=evals/a.jsonl,")


def test_a_full_log_keeps_the_errors_and_says_that_it_is_cut():
    write("a.jsonl", [*({"prompt": f"Q{n}", "category": "x "} for n in range(25_010)), "{oops"])
    log = sarif_run("a.jsonl", "--select", "stray-whitespace,invalid-json", "--all", code=1)
    assert (len(log["results"]), log["results"][0]["ruleId"]) == (25_000, "invalid-json")
    assert "25,000 of 25,011" in log["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]

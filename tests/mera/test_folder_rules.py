"""Checking MERA folders. Each rule's plain case is on its page."""

import json
import shutil
from pathlib import Path

import pytest
from support import SAMPLES, document, editing, question, read, rules, sample_folder, sums, write

import jsonl_lint
from jsonl_lint import check

TEST, SHOTS, META = "Sums/test.json", "Sums/shots.json", "Sums/raw_dataset_meta.json"


@pytest.fixture(autouse=True)
def folder():
    sample_folder()


def test_the_sample_is_faultless_and_built():
    report = check(SAMPLES / "Sums", ignore="tracked-questions", task="qa")
    assert (report.diagnostics, report.records) == ([], 103)
    assert jsonl_lint.build_docs(SAMPLES / "Sums", check=True).ok


def test_several_files_of_one_folder_check_it_once():
    assert check([TEST, SHOTS, META, "Sums"]).records == 103


def test_a_checkout_without_questions():
    Path(TEST).unlink()
    Path(SHOTS).unlink()
    with editing(META) as metadata:
        metadata["prompts"][3] += " {hint}"
    report = check("Sums")
    assert [(item.rule, item.path) for item in report] == [("missing-input", "/prompts/3")]
    assert "only the documentation" in report.notes[0]


def split_into_domains(restart):
    questions, shots = document(TEST)["data"], document(SHOTS)["data"]
    for name, test, examples in (("b", questions[:50], shots[:1]), ("a", questions[50:], shots[1:])):
        for number, item in enumerate([*test, *examples] if restart else (), 1):
            item["meta"]["id"] = number
        write(f"Sums/{name}/test.json", {"access": "public", "data": test})
        write(f"Sums/{name}/shots.json", {"data": examples})
    Path(TEST).unlink()
    Path(SHOTS).unlink()


@pytest.mark.parametrize("restart", [False, True])
def test_ids_may_run_on_or_restart_in_domains(restart):
    split_into_domains(restart)
    assert sorted(rules(check("Sums"))) == ["few-prompts", "few-questions", "few-questions"]


def test_a_key_after_the_questions_is_located():
    write(TEST, {"data": document(TEST)["data"], "access": "open"})
    (item,) = check("Sums")
    assert read(TEST).split("\n")[item.line - 1][item.column - 1 :] == '"open"'


def test_quality_rules_reach_inputs_and_options():
    inputs = {"q": "Zero\u200bwidth", "option_a": "a ", "option_b": "b"}
    write(
        "lone/test.json",
        {"access": "public", "data": [question(instruction="{q}{option_a}{option_b}", inputs=inputs, outputs="В")]},
    )
    report = check("lone/test.json", ignore="missing-docs,missing-shots,few-questions")
    assert [(item.rule, item.path) for item in report] == [
        ("invisible-character", "/data/0/inputs/q"),
        ("stray-whitespace", "/data/0/inputs/option_a"),
        ("answer-not-an-option", "/data/0/outputs"),
    ]


def test_the_records_of_2023():
    write("old/test.json", json.dumps([question(n, instruction="{inputs}", inputs=f"Q{n}") for n in range(3)]))
    assert rules(check("old", ignore="missing-docs,missing-shots,few-questions")) == ["invalid-access", "id-gap"]


def test_the_multimodal_dialect():
    with editing(META) as metadata:
        metadata |= {"prompts": {"style": ["a"]}, "description": {"en": "Sums.", "ru": "Суммы."}, "task_type": "x"}
    report = check("Sums")
    assert not report.diagnostics and "fragments" in report.notes[0]


@pytest.mark.parametrize(
    ("path", "problem"), [("../secret.png", "outside"), ("samples/none.png", "not exist"), ("a\0b", "not exist")]
)
def test_media(path, problem):
    write("secret.png", b"x")
    with editing(TEST) as test:
        test["data"][0] |= {"instruction": "<image>", "inputs": {"image": path}}
    (item,) = check("Sums", select="missing-media")
    assert problem in item.message


def test_a_shot_that_shares_only_its_media():
    write("Sums/samples/a.png", b"x")
    for name, path in ((TEST, "samples/a.png"), (SHOTS, "./samples/a.png")):
        with editing(name) as questions:
            questions["data"][0]["inputs"]["image"] = path
    (item,) = check("Sums", select="shot-in-test")
    assert (item.path, Path(item.related[0].file).name) == ("/data/0/inputs/image", "test.json")


def test_a_nested_field_that_a_few_lack():
    with editing(TEST) as test:
        for item in test["data"]:
            item["meta"]["source"] = {"page": 1, "book": "x"}
        del test["data"][40]["meta"]["source"]["page"]
    assert [item.path for item in check("Sums", select="inconsistent-field")] == [
        "/data/40/meta/source",
        "/data/0/meta",
    ]


def test_fixes_across_files_change_only_their_values():
    before = document(TEST)["data"]
    with editing(TEST) as test:
        test["data"][7]["outputs"] = int(test["data"][7]["outputs"])
        test["data"].append({**before[0], "meta": {**before[0]["meta"], "id": 104}})
    with editing(SHOTS) as shots:
        shots["data"][2]["meta"]["id"] = 900
    assert jsonl_lint.fix("Sums", unsafe=True).diagnostics == []
    assert read(TEST) == read(SAMPLES / "Sums/test.json").rstrip()
    assert [shot["meta"]["id"] for shot in document(SHOTS)["data"]] == [101, 102, 103]


def test_a_converted_folder_has_only_a_to_do_list():
    shutil.rmtree("Sums")
    rows = [{**row, "id": n, "source": {"page": 1.5}} for n, row in enumerate(sums(9))]
    for shots in (0, 2):
        jsonl_lint.convert(write("in.jsonl", rows), f"Set{shots}", shots=shots)
        assert set(rules(check(f"Set{shots}"))) - {"missing-shots"} == {
            "unfilled-field",
            "few-prompts",
            "few-questions",
        }


def test_a_slip_in_ids_that_run_through_the_domains_is_fixed_alone():
    for domain, ids in {"one": [1, 2, 3], "two": [4, 5, 5, 7, 8]}.items():
        data = [question(number, inputs={"q": f"{domain} {row}"}) for row, number in enumerate(ids)]
        write(f"Set/{domain}/test.json", {"access": "public", "data": data})
    write("Set/raw_dataset_meta.json", {"prompts": ["Ask: {q}"]})
    jsonl_lint.fix("Set", unsafe=True, select="duplicate-id,id-gap")
    assert [item["meta"]["id"] for item in document("Set/two/test.json")["data"]] == [4, 5, 6, 7, 8]

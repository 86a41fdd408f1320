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
    assert sorted(rules(check("Sums", ignore="uncovered-category"))) == [
        "few-prompts",
        "few-questions",
        "few-questions",
    ]


def test_a_key_after_the_questions_is_located():
    write(TEST, {"data": document(TEST)["data"], "access": "open"})
    (item,) = check("Sums")
    assert read(TEST).split("\n")[item.line - 1][item.column - 1 :] == '"open"'


def test_quality_rules_reach_inputs_and_options():
    inputs = {"q": "Zero\u200bwidth", "option_a": "a ", "option_b": "b"}
    write(
        "lone/test.json",
        {
            "access": "public",
            "data": [question(instruction="{q} A. {option_a} B. {option_b}", inputs=inputs, outputs="В")],
        },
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


def choosing(number, options, **more):
    inputs = {"q": "Which is a metal?", **dict(zip(("option_a", "option_b"), options, strict=True))}
    return question(
        number, **{"instruction": "{q} A. {option_a} B. {option_b}", "inputs": inputs, "outputs": "A"} | more
    )


def found_in(test, shots=(), *, select):
    write("set/test.json", {"access": "public", "data": list(test)})
    write("set/shots.json", {"data": list(shots)})
    return [item.message for item in check("set", select=select)]


@pytest.mark.parametrize(
    ("shot", "tested"),
    [
        (
            {"q": "Metal? ", "option_a": "Iron", "option_b": "Oak", "hint": ""},
            {"option_a": "Oak", "option_b": "Iron", "q": "Metal?"},
        ),
        ({"q": "Metal?\nA. Iron\nB. Oak"}, {"q": "Metal?\nA. Oak\nB. Iron"}),
        ({"q": "Who?", "image": "samples/copy.png"}, {"q": "What?", "image": "samples/one.png"}),
    ],
)
def test_a_shot_is_known_in_another_order_or_under_another_name(shot, tested):
    for name, content in (("one", b"1"), ("copy", b"1"), ("two", b"2")):
        write(f"set/samples/{name}.png", content)
    other = question(3, inputs={"q": "Who?", "image": "samples/two.png"})
    assert len(found_in([question(1, inputs=tested), other], [question(2, inputs=shot)], select="shot-in-test")) == 1


def test_questions_about_copies_of_one_image_are_duplicates():
    for name, content in (("a", b"1"), ("b", b"2"), ("c", b"1")):
        write(f"set/{name}.png", content)
    test = [question(n, inputs={"q": "Who?", "image": f"{name}.png"}, outputs="Me") for n, name in enumerate("abc", 1)]
    assert len(found_in(test, select="duplicate-prompt")) == 1


def test_a_label_before_another_option_is_reported_once():
    test = [choosing(n, (f"Iron {n}", "Oak"), instruction="{q} A. {option_b} B. {option_a}") for n in (1, 2)]
    assert found_in(test, select="answer-not-an-option") == [
        "the template puts the label A before {option_b} (2 times)"
    ]


def test_an_answer_is_not_judged_by_labels_that_are_not_shown():
    test = [choosing(1, ("Iron", "Oak"), instruction="{q} {option_a} или {option_b}", outputs="Б")]
    assert found_in(test, select="answer-not-an-option") == []


def test_a_shot_needs_an_answer():
    assert found_in([question(1, outputs="")], [question(2, outputs="")], select="empty-input") == [
        "the shot has no answer"
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Москва - столица", "Russian text has a hyphen for a dash"),
        ("Это\xa0так", "there is a no-break space"),
        ("Так ли это? ", "the input starts or ends with a space"),
        ("Сколько будет 5 - 3, и кто-то ли это?", None),
        ('print("Привет,  мир")', None),
        ("| год  | сумма |", None),
        ('He said "no" - twice', None),
    ],
)
def test_typography(text, expected):
    test = [question(n, inputs={"q": text}) for n in (1, 2)]
    assert found_in(test, select="typography") == ([f"{expected} (2 times)"] if expected else [])


def test_a_text_set_needs_300_questions_and_its_readmes():
    Path(META).rename("Sums/dataset_meta.json")
    for path in Path("Sums").glob("raw_*"):
        path.unlink()
    assert sorted(rules(check("Sums", ignore="stale-docs"))) == ["few-questions", "missing-docs"]


@pytest.mark.parametrize(
    ("file", "key", "text", "expected"),
    [
        (META, "description", "Сложение чисел.", ["unfilled-field"]),
        ("Sums/raw_readme_en.json", "Motivation", "Проверяет счёт, как GSM8K.", ["unfilled-field"]),
        ("Sums/raw_readme_en.json", "Motivation", "It asks «сколько будет» in Russian.", []),
        (META, "license", "MIT (https://opensource.org/license/mit)", ["license-mismatch"]),
        (META, "license", "[MIT](https://opensource.org/license/mit), CC0", []),
    ],
)
def test_language_and_links(file, key, text, expected):
    with editing(file) as value:
        value[key] = text
    assert rules(check("Sums")) == expected


@pytest.mark.parametrize(
    ("modality", "expected"), [("text", ["upstream-incompatible", "unknown-default"]), ("image", [])]
)
def test_the_code_script_never_builds_a_multimodal_folder(modality, expected):
    with editing(META) as metadata:
        metadata["modalities"] = [modality]
        metadata["data_example"]["instruction"] = 0
        metadata["metrics"] = {"Judge": {"en": "default", "ru": "default"}}
    assert rules(check("Sums")) == expected

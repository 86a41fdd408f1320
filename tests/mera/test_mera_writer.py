"""Bedrock JSONL to a MERA folder, and the way back."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import compact_lines, document, found, question, read, records, rules, sums, write

from jsonl_lint import JobError, check, convert

TEXTS = st.text(st.sampled_from('{}\\"\n\r\t\0 a%я🙂\u2028\x85\ufeff') | st.characters(codec="utf-8"), max_size=12)
NUMBERS = st.from_regex(r"-?(0|[1-9][0-9]{0,24})(\.[0-9]{1,3})?([eE][+-]?[0-9]{1,3})?", fullmatch=True)
RECORDS = st.fixed_dictionaries(
    {"prompt": TEXTS.filter(str.strip)}, optional={"referenceResponse": TEXTS.filter(bool), "category": TEXTS}
)


def questions(name="Set/test.json"):
    return document(name)["data"]


@given(st.lists(st.tuples(RECORDS, NUMBERS | st.just("-0"), st.booleans()), min_size=1, max_size=5))
def test_the_round_trip_is_exact(rows):
    shutil.rmtree("Set", ignore_errors=True)
    written = [json.dumps(record, ensure_ascii=flag)[:-1] + f', "n": [{number}]}}' for record, number, flag in rows]
    assert convert(write("in.jsonl", written), "Set").ok
    assert convert("Set", "back.jsonl", keep="n", force=True).ok
    back = [json.loads(line, parse_int=str, parse_float=str) for line in read("back.jsonl").splitlines()]
    assert back == [{**record, "n": [number]} for record, number, _ in rows]


def test_a_large_file_comes_back_byte_for_byte():
    content = compact_lines(
        {**record, "prompt": record["prompt"] + ' },\n{"instruction" Я' * 9} for record in sums(4000)
    )
    convert(write("in.jsonl", content), "Set")
    assert read("Set/test.json") == json.dumps(document("Set/test.json"), indent=4, ensure_ascii=False) + "\n"
    assert [item["meta"]["id"] for item in questions()] == list(range(1, 4001))
    convert("Set", "back.jsonl", ignore="too-many-records")
    assert read("back.jsonl") == content


def test_the_summary_names_every_change():
    rows = [
        "",
        '{"Prompt": "A", "referenceResponse": 1.10, "id": 5, "source_id": 6}',
        {"prompt": "B", "referenceResponse": ""},
    ]
    summary = convert(write("in.jsonl", rows), "my-set")
    first = questions("my-set/test.json")[0]
    assert (first["outputs"], first["meta"]) == ("1.10", {"id": 1, "source_source_id": 5, "source_id": 6})
    assert summary.report.fixed == {"blank-line": 1, "misspelled-key": 1, "wrong-type": 1}
    assert ("id", "meta.source_source_id") in summary.mapping
    assert "empty reference" in summary.changes[0]
    assert document("my-set/raw_dataset_meta.json")["dataset_name"] == "MySet"
    assert read("my-set/.gitignore") == "test.json\nshots.json\n*.xlsx\n"


def test_shots_span_categories_and_share_no_question_with_the_test():
    rows = [*sums(12), *sums(9)]
    convert(write("in.jsonl", rows), "Set", shots=3)
    assert [shot["inputs"]["question"] for shot in questions("Set/shots.json")] == [
        row["prompt"] for row in sums(12)[9:]
    ]
    assert len(questions()) == 18
    with pytest.raises(JobError, match="only 3 can be spared"):
        convert("in.jsonl", "Other", shots=4)
    assert not Path("Other").exists()


def test_shots_do_not_depend_on_the_order_of_the_source():
    convert(write("a.jsonl", sums(60)), "A", shots=6)
    convert(write("b.jsonl", sums(60)[::-1]), "B", shots=6)
    first, second = (questions(f"{name}/shots.json") for name in "AB")
    assert {shot["outputs"] for shot in first} == {shot["outputs"] for shot in second}
    assert set(Counter(shot["meta"]["category"] for shot in first).values()) == {2}


def test_shots_from_another_source():
    write("shots.json", {"data": [question(7, instruction="Add {q} to 7.", inputs={"q": "1"})]})
    summary = convert(write("in.jsonl", sums(3)), "Set", shots_from="shots.json")
    assert [(shot["inputs"], shot["meta"]["id"]) for shot in questions("Set/shots.json")] == [
        ({"question": "Add 1 to 7."}, 3)
    ]
    assert "1 record stayed out" in summary.changes[0]


def test_placeholders_take_the_fields_of_their_names():
    write("prompts.json", '["{context}\\n{question}", "{question} ({context})"]')
    rows = [{"prompt": "A?", "context": "a", "level": 1}, {"prompt": "B?"}, {"prompt": "C?", "context": "c"}]
    summary = convert(write("in.jsonl", rows), "Set", prompts="prompts.json", skip_invalid=True)
    assert (found(summary.report), summary.skipped) == ([(2, "missing-input")], 1)
    assert [(item["instruction"], item["inputs"], item["meta"]) for item in questions()] == [
        (0, {"context": "a", "question": "A?"}, {"id": 1, "level": 1}),
        (1, {"question": "C?", "context": "c"}, {"id": 2}),
    ]


def test_a_prompt_that_no_template_uses_is_kept_in_meta():
    convert(write("in.jsonl", [{"prompt": "A?", "code": "x"}]), "Set", prompts=write("p.json", '["{code}"]'))
    assert questions()[0]["meta"] == {"id": 1, "prompt": "A?"}


def test_an_invalid_template_is_reported_in_its_file():
    summary = convert(
        write("in.jsonl", sums(1)), "Set", prompts=write("p.json", '[\n"{question}",\n"{question} {}"\n]')
    )
    (item,) = summary.report
    assert (summary.ok, item.file, item.line, item.column) == (False, "p.json", 3, 13)


def test_no_option_lets_a_broken_record_through():
    summary = convert(write("in.jsonl", [*sums(1), "{", {"prompt": []}]), "Set", ignore="invalid-json,wrong-type")
    assert (summary.ok, rules(summary.report)) == (False, ["invalid-json", "wrong-type"])
    assert [path.name for path in Path().iterdir()] == ["in.jsonl"]


def test_skipping_every_record_writes_nothing():
    assert not convert(write("in.jsonl", [{"prompt": ""}]), "Set", skip_invalid=True).ok


def test_force_keeps_the_ids_and_the_rest():
    convert(write("in.jsonl", sums(9)), "Set", shots=2, access="public")
    write("Set/.gitignore", "notes.txt")
    raw = read("Set/raw_dataset_meta.json")
    summary = convert(write("in.jsonl", [*sums(9), {"prompt": "New?"}]), "Set", force=True)
    assert [shot["meta"]["id"] for shot in questions("Set/shots.json")] == [8, 9]
    assert summary.changes[-1] == "added 1 question: id 10"
    assert (document("Set/test.json")["access"], read("Set/raw_dataset_meta.json")) == ("public", raw)
    assert read("Set/.gitignore") == "notes.txt\ntest.json\nshots.json\n"


def test_the_documentations_example_never_returns_to_the_test():
    convert(write("in.jsonl", sums(5)), "Set", shots=1)
    convert("in.jsonl", "Set", force=True, shots=0)
    example = document("Set/raw_dataset_meta.json")["data_example"]["inputs"]
    assert len(questions()) == 4 and example not in [item["inputs"] for item in questions()]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "already exists"),
        ({"force": True, "prompts": "p.json"}, "raw_dataset_meta.json"),
        ({"force": True, "name": "Other"}, "dataset_name"),
        ({"force": True, "shots": 1, "shots_from": "in.jsonl"}, "exclude each other"),
        ({"force": True, "subset": "all"}, "--subset cannot be used"),
    ],
)
def test_refusals_change_nothing(options, message):
    convert(write("in.jsonl", sums(3)), "Set")
    write("p.json", '["Other: {question}"]')
    before = {path: read(path) for path in Path("Set").iterdir()}
    with pytest.raises(JobError, match=message):
        convert("in.jsonl", "Set", **options)
    assert {path: read(path) for path in Path("Set").iterdir()} == before


def test_shots_that_cannot_be_read_are_not_thrown_away():
    convert(write("in.jsonl", sums(3)), "Set", shots=1)
    write("Set/shots.json", read("Set/shots.json")[:-20])
    with pytest.raises(JobError, match="cannot be kept"):
        convert("in.jsonl", "Set", force=True)


def test_answers_under_another_name_are_not_buried():
    convert(write("in.jsonl", [{"prompt": "One?", "answer": "1"}]), "Set")
    assert questions()[0]["outputs"] == "1"


def test_jsonl_to_jsonl_keeps_every_key():
    rows = [{"note": [1], "prompt": "A\u2028B"}]
    convert(write("in.jsonl", rows), "deep/er/out.jsonl")
    assert records("deep/er/out.jsonl") == rows and "\u2028" not in read("deep/er/out.jsonl")


def test_force_does_not_replace_a_strangers_file():
    with pytest.raises(JobError, match="not a MERA question file"):
        convert(write("in.jsonl", sums(1)), Path(write("home/test.json", {"my": "settings"})).parent, force=True)


def test_a_misspelled_key_whose_value_needs_a_fix_too():
    convert(write("in.jsonl", [{"Prompt": 1.5, "Category": None}]), "out.jsonl")
    assert records("out.jsonl") == [{"prompt": "1.5"}]


WRAPPERS = ["Solve {{it}}.\n{question}\nAnswer:", "{question}\nAnswer:", "Be brief: {question}"]


def wrapped_set():
    assert convert(write("in.jsonl", sums(12)), "Set", shots=2, prompts=write("p.json", json.dumps(WRAPPERS))).ok


def test_an_export_of_finished_prompts_comes_back_as_it_left():
    wrapped_set()
    before = read("Set/test.json")
    convert("Set", "review.jsonl", subset="all")
    assert "already wrapped" in convert("review.jsonl", "Set", force=True).changes[0]
    assert read("Set/test.json") == before


def test_a_prompt_that_happens_to_fit_a_template_is_kept_whole():
    rows = [*sums(3), {"prompt": "Be brief: why?"}]
    convert(write("in.jsonl", rows), "Set", prompts=write("p.json", json.dumps(WRAPPERS)))
    assert questions()[-1]["inputs"] == {"question": "Be brief: why?"}


@pytest.mark.parametrize("name", ["question", "text"])
def test_shots_of_another_set_leave_the_test_whatever_wraps_them(name):
    shot = question(instruction=f"Solve: {{{name}}}", inputs={name: "Add 0 to 7."})
    convert(write("in.jsonl", sums(2)), "Set", shots_from=write("Old/shots.json", {"data": [shot]}))
    assert [item["inputs"] for item in questions()] == [{"question": "Add 1 to 7."}]


def test_a_private_test_never_becomes_shots():
    wrapped_set()
    with pytest.raises(JobError, match="private test"):
        convert("in.jsonl", "Other", shots_from="Set/test.json")
    assert not Path("Other").exists()


def test_answers_are_not_replaced_by_none():
    wrapped_set()
    before = read("Set/test.json")
    convert("Set", "hub", to="hub", keep="category")
    with pytest.raises(JobError, match="no answers"):
        convert("hub/data/test.parquet", "Set", force=True)
    assert read("Set/test.json") == before


def test_a_template_that_no_question_fills_is_named():
    prompts = write("p.json", json.dumps(["{question}", "Say {qestion}"]))
    assert (
        'uses prompt 1, which names "qestion"' in convert(write("in.jsonl", sums(3)), "Set", prompts=prompts).notes[-1]
    )
    (item,) = check("Set", select="unbalanced-prompts")
    assert (item.path, item.message) == ("/prompts/1", 'no question uses prompt 1, which names "qestion"')


def test_an_option_that_no_template_has_room_for():
    source = write("in.jsonl", [{"question": "Which?", "choices": ["x", "y"], "answer": 0}])
    (item,) = convert(source, "Set", prompts=write("p.json", json.dumps(["{question} {option_a}"]))).report
    assert item.message == 'no template names "option_b"'


def test_domains_keep_their_tests_apart_from_each_others_shots():
    write("Set/raw_dataset_meta.json", {"prompts": ["{question}"]})
    convert(write("in.jsonl", sums(6)), "Set/one", shots=2)
    assert convert(write("more.jsonl", sums(8)), "Set/two", shots=2).ok
    assert not check("Set", select="shot-in-test").diagnostics
    assert convert("Set/two", "two.jsonl").records_out == len(questions("Set/two/test.json")) >= 4


def test_exported_shots_are_unwrapped_too():
    wrapped_set()
    before = read("Set/test.json"), [item["inputs"] for item in questions("Set/shots.json")]
    convert("Set", "shots.jsonl", subset="shots")
    convert("in.jsonl", "Set", force=True, shots_from="shots.jsonl")
    assert (read("Set/test.json"), [item["inputs"] for item in questions("Set/shots.json")]) == before


def test_an_edited_export_beside_a_bare_template():
    rows = [{"prompt": text} for text in ("One?", "Say.\r\nTwo?\r\nAnswer: ", "Three?", "Say.\nFour?\nAnswer:")]
    prompts = write("p.json", json.dumps(["{question}", "Say.\n{question}\nAnswer:"]))
    assert "kept whole (2 records)" in convert(write("in.jsonl", rows), "Set", prompts=prompts).changes[1]
    assert [item["inputs"]["question"] for item in questions()] == ["One?", "Two?", "Three?", "Four?"]


def test_a_template_that_the_prompts_would_override():
    wrapped_set()
    with pytest.raises(JobError, match="no effect"):
        convert(write("q.csv", "question,answer\nOne?,1\n"), "Set", force=True, template="In French: {question}")


def test_force_names_the_answers_and_fields_that_go():
    convert(write("in.jsonl", sums(3)), "Set")
    rows = [{"prompt": record["prompt"]} for record in sums(3)]
    rows[0]["referenceResponse"] = "7"
    assert convert(write("in.jsonl", rows), "Set", force=True).changes == [
        "the questions with no answer went from 0 to 2",
        'the test no longer has "category" in meta',
        "changed the answer of 2 questions: ids 2 and 3",
        "changed the meta of 3 questions: ids 1, 2 and 3",
    ]

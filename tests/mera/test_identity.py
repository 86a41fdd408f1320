"""A question keeps its id, its template and its split when its source is converted again."""

import pytest
from support import document, editing, read, write

from jsonl_lint import JobError, convert

TOPICS = ("rivers", "metals", "planets", "birds", "poets", "islands", "engines", "cheeses", "dances", "castles")


def source(numbered=False):
    return [
        {"prompt": f"Name one of the {topic}, {topic[::-1] * 3}.", "referenceResponse": topic[:-1]}
        | ({"id": number} if numbered else {})
        for number, topic in enumerate(TOPICS, 1)
    ]


def converted(rows, **options):
    prompts = write("p.json", '["A: {question}", "B: {question}", "C: {question}"]')
    summary = convert(write("in.jsonl", rows), "Set", prompts=prompts, force=True, **options)
    assert summary.ok
    return summary


def identities():
    """By answer."""
    return {
        item["outputs"]: (split, item["meta"]["id"], item["instruction"])
        for split in ("test", "shots")
        for item in document(f"Set/{split}.json")["data"]
    }


def row_of(rows, split):
    answer = document(f"Set/{split}.json")["data"][0]["outputs"]
    return next(row for row in rows if row["referenceResponse"] == answer)


@pytest.mark.parametrize("options", [{}, {"shots": 2}])
def test_order_deletion_and_addition_change_no_other_question(options):
    converted(rows := source(), shots=2)
    before, gone = identities(), row_of(rows, "test")
    rows = [{"prompt": "What is new?", "referenceResponse": "this"}, *(row for row in rows[::-1] if row != gone)]
    assert converted(rows, **options).changes == ["added 1 question: id 11", "removed 1 question: id 1"]
    del before[gone["referenceResponse"]]
    assert identities() == before | {"this": ("test", 11, 0)}


@pytest.mark.parametrize(("numbered", "edit"), [(True, lambda text: "Other words?"), (False, lambda text: text + "!")])
def test_an_edited_shot_stays_a_shot(numbered, edit):
    converted(rows := source(numbered), shots=2)
    before, shot = identities(), row_of(rows, "shots")
    shot["prompt"] = edit(shot["prompt"])
    assert converted(rows).changes == ["reworded 1 question: id 9"]
    assert identities() == before and document("Set/shots.json")["data"][0]["inputs"]["question"] == shot["prompt"]


def test_row_numbers_that_were_filled_in_again_do_not_mislead():
    converted(rows := source(numbered=True), shots=2)
    before, gone = identities(), row_of(rows, "test")
    row_of(rows, "shots")["prompt"] += "!"
    rows.remove(gone)
    converted([row | {"id": number} for number, row in enumerate(rows, 1)])
    del before[gone["referenceResponse"]]
    assert identities() == before


def test_a_new_id_in_the_source_is_a_new_question_however_alike():
    converted(rows := source(numbered=True))
    rows[0] |= {"id": 50, "prompt": rows[0]["prompt"] + "!"}
    assert converted(rows).changes == ["added 1 question: id 11", "removed 1 question: id 1"]


def test_shots_are_topped_up_and_given_back():
    converted(source(), shots=2)
    before = identities()
    assert converted(source(), shots=3).changes[0].startswith("moved 1 question")
    assert sum(identities()[answer] != before[answer] for answer in before) == 1
    converted(source(), shots=2)
    assert sorted(found[1:] for found in identities().values()) == sorted(found[1:] for found in before.values())


def test_a_template_that_was_chosen_by_hand_stays():
    converted(source())
    with editing("Set/test.json") as test:
        test["data"][0]["instruction"], test["data"][1]["instruction"] = 2, "Own: {question}"
    before = read("Set/test.json")
    converted(source())
    assert read("Set/test.json") == before + "\n"


def test_a_hub_table_keeps_its_ids():
    converted(source(), access="public")
    with editing("Set/test.json") as test:
        del test["data"][3]
    convert("Set", "hub", to="hub")
    convert("hub/data/test.parquet", "Again", prompts="p.json", access="public")
    assert document("Again/test.json") == document("Set/test.json")


def test_ids_run_on_when_domains_are_converted_one_by_one():
    write("Set/raw_dataset_meta.json", {"prompts": ["{question}"]})
    convert(write("a.jsonl", source()[:6]), "Set/one", shots=1)
    convert(write("b.jsonl", source()[6:]), "Set/two")
    assert [item["meta"]["id"] for item in document("Set/two/test.json")["data"]] == [7, 8, 9, 10]
    with pytest.raises(JobError, match="divided into domains"):
        convert("a.jsonl", "Set", force=True)


def test_the_summary_names_the_answers_and_meta_that_the_source_replaces():
    converted(rows := [row | {"category": "things"} for row in source()])
    with editing("Set/test.json") as test:
        test["data"][1]["outputs"], test["data"][2]["meta"]["category"] = "iron", "space"
    assert converted(rows).changes == ["changed the answer of 1 question: id 2", "changed the meta of 1 question: id 3"]
    assert converted(rows).changes == []


def test_with_fewer_shots_the_documentations_example_stays_one():
    converted(source(), shots=3)
    example = document("Set/raw_dataset_meta.json")["data_example"]["outputs"]
    assert converted(source()[::-1], shots=1).records_out == len(TOPICS)
    assert identities()[example][0] == "shots"

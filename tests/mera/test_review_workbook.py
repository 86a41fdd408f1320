"""A MERA folder to its review workbook, and back."""

import csv
import json
from contextlib import contextmanager
from pathlib import Path

import openpyxl
import pytest
from support import document, editing, question, read, records, sample_folder, write

from jsonl_lint import JobError, check, convert, fix

PROMPTS = ["{context}\n{q}\nА. {option_a}\nБ. {option_b}", "{q} ({context})\nА) {option_a} Б) {option_b}", "Ask: {q}"]


def rich(number, **changes):
    inputs = {"context": f"Note {number}. " if number % 3 else "", "q": f"=Q{number}?\r\n", "option_a": "007"}
    meta = {"id": number, "categories": {"level": "easy"}, "score": [1.5, "2", None, "x"][number % 4]}
    fields = {"instruction": number % 2, "inputs": inputs | {"option_b": number}, "outputs": "А", "meta": meta}
    return fields | changes


@pytest.fixture(autouse=True)
def folder():
    write("Set/raw_dataset_meta.json", {"prompts": PROMPTS})
    plain = question(7, instruction=2, outputs=["a", "b"])
    for domain, test, shot in (("one", [*map(rich, range(1, 7)), plain], 8), ("two", [rich(9), rich(10)], 11)):
        write(f"Set/{domain}/test.json", json.dumps({"access": "private", "data": test, "note": "kept"}, indent=2))
        write(f"Set/{domain}/shots.json", {"access": "private", "data": [rich(shot)]})
    assert convert("Set", "review.xlsx").ok


def contents(name="Set"):
    return {path: path.read_bytes() for path in Path(name).rglob("*.json")}


def by_id(name="Set"):
    files = (path for path in Path(name).rglob("*.json") if path.stem in ("test", "shots"))
    return {item["meta"]["id"]: item for path in files for item in document(path)["data"]}


class Rows:
    def __init__(self, sheet):
        self.sheet = sheet
        self.header = [cell.value.removesuffix(" (JSON)") for cell in sheet[1]]

    def number(self, wanted):
        return next(cell.row for cell in self.sheet["A"] if cell.value == (wanted and str(wanted)))

    def set(self, wanted, column, value):
        self.sheet.cell(self.number(wanted), self.header.index(column) + 1).value = value

    def delete(self, wanted):
        self.sheet.delete_rows(self.number(wanted))

    def add(self, cells):
        self.sheet.append([cells.get(name) for name in self.header])


@contextmanager
def reviewing(name="review.xlsx"):
    book = openpyxl.load_workbook(name)
    yield Rows(book.worksheets[0])
    book.save(name)


def back(name="review.xlsx", **options):
    summary = convert(name, "Set", force=True, **options)
    assert summary.ok, list(summary.report)
    return summary


def test_the_columns():
    assert [cell.value for cell in openpyxl.load_workbook("review.xlsx").active[1]] == [
        *("id", "split", "domain", "inputs.context", "inputs.q", "inputs.option_a", "inputs.option_b (JSON)"),
        *("outputs (JSON)", "meta.categories.level", "meta.score (JSON)", "instruction"),
    ]


def test_unchanged_it_gives_the_same_bytes():
    before = contents()
    with reviewing() as rows:
        rows.set(1, "inputs.q", "=Q1?\n")
        rows.sheet.cell(2, 5).data_type = "s"
    assert back().changes == [] and contents() == before


@pytest.mark.parametrize(
    ("column", "cell", "path", "value"),
    [
        ("inputs.q", "Why? ", ("inputs", "q"), "Why? "),
        ("inputs.option_b", "12", ("inputs", "option_b"), 12),
        ("inputs.option_b", "twelve", ("inputs", "option_b"), "twelve"),
        ("inputs.context", None, ("inputs", "context"), ""),
        ("outputs", "Б", ("outputs",), "Б"),
        ("meta.categories.level", "hard", ("meta", "categories"), {"level": "hard"}),
        ("instruction", "0", ("instruction",), 0),
    ],
)
def test_one_cell_changes_one_value(column, cell, path, value):
    expected, untouched = by_id(), read("Set/two/test.json")
    holder = expected[5][path[0]] if len(path) > 1 else expected[5]
    holder[path[-1]] = value
    with reviewing() as rows:
        rows.set(5, column, cell)
    assert back().changes == ["edited 1 question: id 5"]
    assert (by_id(), read("Set/two/test.json"), document("Set/one/test.json")["note"]) == (expected, untouched, "kept")


def test_rows_are_deleted_added_and_moved():
    with reviewing() as rows:
        rows.delete(2)
        rows.set(3, "split", "shots")
        rows.set(4, "domain", "two")
        rows.add({"domain": "two", "inputs.q": "New?", "outputs": "Yes"})
    assert back().changes == ["moved 2 questions: ids 3 and 4", "added 1 question: id 12", "removed 1 question: id 2"]
    files = ("one/test", "one/shots", "two/test")
    ids = [[item["meta"]["id"] for item in document(f"Set/{name}.json")["data"]] for name in files]
    assert ids == [[1, 5, 6, 7], [8, 3], [9, 10, 4, 12]]
    assert by_id()[12] == {"instruction": 2, "inputs": {"q": "New?"}, "outputs": "Yes", "meta": {"id": 12}}
    once = contents()
    assert back().changes == [] and contents() == once


def test_two_reviewers_do_not_undo_each_other():
    convert("Set", "second.xlsx")
    with reviewing() as first, reviewing("second.xlsx") as second:
        first.set(1, "inputs.q", "First?")
        first.set(2, "meta.score", "1")
        first.delete(3)
        second.set(1, "outputs", "Б")
        second.set(2, "meta.score", "2")
    back()
    assert any("replaced one made since" in note and "id 2" in note for note in back("second.xlsx").notes)
    assert (by_id()[1]["inputs"]["q"], by_id()[1]["outputs"], 3 in by_id()) == ("First?", "Б", False)


@pytest.mark.parametrize("options", [{"sample": 3}, {"subset": "shots"}])
def test_a_part_touches_only_its_own_rows(options):
    expected = by_id()
    convert("Set", "part.xlsx", **options)
    with reviewing("part.xlsx") as rows:
        del expected[number := int(rows.sheet["A2"].value)]
        rows.delete(number)
    back("part.xlsx")
    assert by_id() == expected


def test_rows_that_were_not_read_are_not_deleted():
    before = contents()
    with reviewing() as rows:
        rows.sheet.row_dimensions[3].hidden = True
    back(hidden_rows="keep", where="outputs=А")
    with reviewing() as rows:
        rows.set(5, "inputs.option_a", None)
    back(hidden_rows="keep", skip_invalid=True)
    assert contents() == before


@pytest.mark.parametrize(
    ("column", "cell", "rule", "at"),
    [
        ("outputs", '["a", ', "unreadable-cell", "H6"),
        ("split", "train", "unreadable-cell", "B6"),
        ("id", "5a", "unreadable-cell", "A6"),
        ("instruction", "9", "unknown-instruction", "K6"),
        ("inputs.option_a", None, "missing-input", "D6"),
    ],
)
def test_a_bad_cell_is_named(column, cell, rule, at):
    before = contents()
    with reviewing() as rows:
        rows.set(5, column, cell)
    summary = convert("review.xlsx", "Set", force=True)
    assert [(item.rule, item.cell) for item in summary.report if item.severity == "error"] == [(rule, f"Records!{at}")]
    assert contents() == before


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [("id", "4", "two rows"), ("id", "50", "Ids cannot be edited"), ("domain", "Two!", "not in Set")],
)
def test_an_edit_that_cannot_be_meant(column, cell, message):
    before = contents()
    with reviewing() as rows:
        rows.set(5, column, cell)
    with pytest.raises(JobError, match=message):
        back()
    assert contents() == before


@pytest.mark.parametrize(("column", "header"), [(1, "ID"), (2, None), (11, "Prompt number")])
def test_a_lost_column_does_not_make_it_an_ordinary_sheet(column, header):
    with reviewing() as rows:
        rows.sheet.cell(1, column).value = header
    with pytest.raises(JobError, match="has no column"):
        back()


def test_a_hidden_column_and_a_column_of_notes():
    with reviewing() as rows:
        rows.sheet.column_dimensions["K"].hidden = rows.sheet.column_dimensions["H"].hidden = True
        rows.sheet["L1"], rows.sheet["L2"], rows.sheet["M1"], rows.sheet["M2"] = "Remark", "Odd", "meta.seen", "yes"
    assert 'Not read: "Remark"' in back(hidden_rows="keep").notes[0]
    assert by_id()[1]["meta"]["seen"] == "yes"


def test_hidden_columns_that_are_skipped_are_not_emptied():
    before = contents()
    with reviewing() as rows:
        rows.sheet.column_dimensions["H"].hidden = True
    with pytest.raises(JobError, match="hidden-rows keep"):
        back(hidden_rows="skip")
    assert contents() == before


def test_a_test_question_cannot_become_a_copy_of_a_shot():
    sample_folder()
    convert("Sums", "sums.xlsx")
    with reviewing("sums.xlsx") as rows:
        rows.set(1, "inputs.question", document("Sums/shots.json")["data"][0]["inputs"]["question"])
    with pytest.raises(JobError, match="question 1 would be in the test"):
        convert("sums.xlsx", "Sums", force=True)


def test_a_workbook_from_before_a_renumbering_is_refused():
    with editing("Set/one/test.json") as test:
        del test["data"][5]
    fix("Set", unsafe=True, select="id-gap")
    with pytest.raises(JobError, match="ids in Set have changed"):
        back()


def test_another_folders_workbook_is_refused():
    write("Other/raw_dataset_meta.json", {"prompts": PROMPTS})
    write("Other/test.json", {"data": [question(number, instruction=2) for number in (1, 2)]})
    with pytest.raises(JobError, match="not written from"):
        convert("review.xlsx", "Other", force=True)


def test_ids_that_start_again_in_each_domain():
    with editing("Set/two/test.json") as test:
        test["data"][0]["meta"]["id"] = 1
    convert("Set", "review.xlsx", force=True)
    with reviewing() as rows:
        rows.set(1, "outputs", "Б")
    back()
    assert [document(f"Set/{domain}/test.json")["data"][0]["outputs"] for domain in ("one", "two")] == ["Б", "А"]


def test_a_copy_as_csv_edits_and_removes_nothing():
    convert(sample_folder(), "sums.xlsx")
    table = [list(row) for row in openpyxl.load_workbook("sums.xlsx").active.values][:3]
    table[1][table[0].index("outputs")] = "0"
    with Path("sums.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(table)
    assert convert("sums.csv", "Sums", force=True).changes == ["edited 1 question: id 1"]


@pytest.mark.parametrize("options", [{}, {"subset": "shots"}, {"few_shot": 1}])
def test_to_bedrock_it_gives_the_folders_prompts(options):
    convert("Set", "direct.jsonl", answers="first", **options)
    convert("review.xlsx", "through.jsonl", answers="first", **options)
    assert records("through.jsonl") == records("direct.jsonl")


def test_it_makes_a_new_folder_too():
    assert convert("review.xlsx", "New").ok
    assert by_id("New") == by_id() and document("New/raw_dataset_meta.json")["prompts"] == PROMPTS
    assert check("New").ok and len(document("New/two/shots.json")["data"]) == 1


def finished_workbook(**options):
    """As earlier versions wrote it for a folder."""
    convert("Set", "flat.jsonl", answers="first", **options)
    convert("flat.jsonl", "flat.xlsx")
    return openpyxl.load_workbook("flat.xlsx")


@pytest.mark.parametrize("options", [{}, {"sample": 4}, {"subset": "all"}, {"keep": "score"}])
def test_a_workbook_of_finished_prompts_changes_nothing(options):
    before = contents()
    finished_workbook(**options)
    back("flat.xlsx")
    assert contents() == before


def test_edits_to_finished_prompts():
    expected, book = by_id(), finished_workbook()
    sheet = book.active
    sheet["A3"] = sheet["A3"].value.replace("Note 2.", "A wholly different and much longer note.")
    sheet["B3"], sheet["C5"] = "Б", "hard"
    book.save("flat.xlsx")
    expected[2]["inputs"]["context"], expected[2]["outputs"] = "A wholly different and much longer note. ", "Б"
    expected[4]["meta"]["categories"]["level"] = "hard"
    assert back("flat.xlsx").changes == ["edited 2 questions: ids 2 and 4"]
    assert by_id() == expected


def test_a_new_row_in_a_sample_of_finished_prompts_replaces_no_question():
    template = "Answer the question below in one word, and give no reasons at all.\n{question}"
    write("Long/raw_dataset_meta.json", {"prompts": [template]})
    rows = [{"prompt": f"Is {thing} wet?", "referenceResponse": "Yes"} for thing in ("rain", "fog", "milk", "tea")]
    convert(write("in.jsonl", rows), "Long", force=True)
    asked = [template.format(question=text) for text in ("Is rain wet?", "Can owls fly?")]
    convert(write("flat.jsonl", [{"prompt": text, "referenceResponse": "Yes"} for text in asked]), "flat.xlsx")
    assert convert("flat.xlsx", "Long", force=True).changes == ["added 1 question: id 5"]


NEW = {"domain": "two", "inputs.q": "New?", "outputs": "Yes"}


def test_an_added_row_can_be_edited_in_the_same_workbook():
    with reviewing() as rows:
        rows.add(NEW)
    back()
    with reviewing() as rows:
        rows.set(None, "outputs", "No")
    assert back().changes == ["edited 1 question: id 12"]
    assert by_id()[12] == {"instruction": 2, "inputs": {"q": "New?"}, "outputs": "No", "meta": {"id": 12}}


def test_a_row_whose_id_was_cleared_keeps_it():
    before = contents()
    with reviewing() as rows:
        rows.set(7, "id", None)
    assert back().changes == [] and contents() == before


def test_a_new_row_that_repeats_a_question_is_named():
    with reviewing() as rows:
        rows.add(NEW)
        rows.add(NEW | {"outputs": "No"})
    summary = back()
    assert summary.changes == ["added 1 question: id 12"]
    assert summary.notes == ["Not added, since another question asks the same: row 14."]


def test_the_id_of_a_deleted_question_is_not_given_out_by_a_workbook_that_had_it():
    convert("Set", "second.xlsx")
    with reviewing() as first, reviewing("second.xlsx") as second:
        first.delete(11)
        second.add(NEW)
    back()
    assert back("second.xlsx").changes == ["added 1 question: id 12"]


def test_a_deleted_row_does_not_remove_the_question_that_took_its_id():
    with reviewing() as rows:
        rows.delete(11)
    back()
    convert("Set", "second.xlsx")
    with reviewing("second.xlsx") as rows:
        rows.add(NEW)
    back("second.xlsx")
    assert back().changes == [] and by_id()[11]["outputs"] == "Yes"


def test_a_reworded_question_can_still_be_deleted():
    with reviewing() as rows:
        rows.set(7, "inputs.q", "Other words?")
    back()
    with reviewing() as rows:
        rows.delete(7)
    assert back().changes == ["removed 1 question: id 7"]


def test_an_input_that_the_prompt_would_hide_asks_for_another_prompt():
    with reviewing() as rows:
        for column, cell in (("inputs.option_a", "x"), ("inputs.option_b", "y"), ("outputs", "Б")):
            rows.set(7, column, cell)
    with pytest.raises(JobError, match='the prompt of question 7 does not show its "option_a" and "option_b"'):
        back()
    with reviewing() as rows:
        rows.set(7, "instruction", None)
    back()
    assert by_id()[7]["instruction"] in (0, 1)
    assert by_id()[7]["inputs"].keys() == {"context", "q", "option_a", "option_b"}


def test_a_new_row_gets_a_prompt_with_the_labels_of_its_answer():
    with editing("Set/raw_dataset_meta.json") as metadata:
        metadata["prompts"].append("{context} {q}\nA. {option_a}\nB. {option_b}")
    with reviewing() as rows:
        for number in range(3):
            rows.add(NEW | {"inputs.q": f"{number}?", "inputs.option_a": "x", "inputs.option_b": "y", "outputs": "B"})
    back()
    assert [by_id()[number]["instruction"] for number in (12, 13, 14)] == [3, 3, 3]


def test_a_new_row_with_no_domain_is_named_by_its_row():
    with reviewing() as rows:
        rows.add(NEW | {"domain": None})
    with pytest.raises(JobError, match="the new question in row 13 has no domain") as raised:
        back()
    assert raised.value.hint == 'Write "one" or "two" in that cell.'


def test_the_summary_names_an_emptied_answer_and_an_edit_that_moved():
    with reviewing() as rows:
        rows.set(5, "outputs", None)
        rows.set(5, "domain", "two")
    assert back().changes == [f"{what} 1 question: id 5" for what in ("edited", "emptied the answer of", "moved")]


def test_the_rows_that_a_reviewer_adds_are_text_too():
    columns = openpyxl.load_workbook("review.xlsx").active.column_dimensions
    assert {columns[letter].number_format for letter in "ABCDEFGHIJK"} == {"@"}


def test_a_new_row_does_not_edit_the_question_of_a_row_that_was_not_read():
    before = contents()
    with reviewing() as rows:
        rows.add(NEW | {"inputs.q": by_id()[7]["inputs"]["q"]})
    assert back(where="outputs=Yes").changes == ["--where left out 11 records"] and contents() == before

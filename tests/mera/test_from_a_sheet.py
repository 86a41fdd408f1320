"""A sheet's labels, domains and pictures, on their way into a MERA folder."""

import json
import os
import sys
from pathlib import Path

import pyarrow.parquet as parquet
import pytest
from support import document, read, write

from jsonl_lint import JobError, check, convert
from jsonl_lint.mera.file_names import domain_folder
from jsonl_lint.mera.labels import label_changes, relabelled

CYRILLIC = "{question}\nА. {option_a}\nБ. {option_b}\nВ. {option_c}"
LATIN = "{question}\nA) {option_a}\nB) {option_b}\nC) {option_c}"


def questions(name="Set/test.json"):
    return document(name)["data"]


def quiz(subjects=("История", "Физика"), count=8):
    rows = [f"{n};{subjects[n % len(subjects)]};Что в ящике {n}?;нож;мяч;ключ;В" for n in range(1, count + 1)]
    return write("quiz.csv", "\n".join(["№;Предмет;Вопрос;А;Б;В;Ответ", *rows]))


def prompts(*texts):
    return write("prompts.json", json.dumps(texts))


@pytest.mark.parametrize(
    ("answer", "expected"),
    [("В", "C"), ("б", "B"), ("А; В", "A; C"), (["Б", "В"], ["B", "C"]), ("В лесу", "В лесу"), ("Да", "Да")],
)
def test_only_labels_are_relabelled(answer, expected):
    assert relabelled(answer, label_changes(CYRILLIC, LATIN)) == expected


def test_each_answer_has_the_labels_of_its_own_prompt():
    summary = convert(quiz(), "Set", prompts=prompts(LATIN, CYRILLIC))
    assert (summary.first_prompt, summary.first_reference) == ("Что в ящике 1?\nA) нож\nB) мяч\nC) ключ", "C")
    assert {(item["instruction"], item["outputs"]) for item in questions()} == {(0, "C"), (1, "В")}


def test_prompts_that_lack_an_input_say_what_to_add():
    (item, *_) = convert(quiz(), "Set", prompts=prompts("{context} {question} {option_a}")).report
    assert item.hint.endswith("a template with {question} {option_a} {option_b} {option_c} to the prompts.")


@pytest.mark.parametrize(
    ("domain", "folder"),
    [
        ("../up", "-up"),
        ("C++/C#: basics?", "C++-C#- basics-"),
        ("nul", "_nul"),
        ("..", "_"),
        ("Samples", "Samples_"),
        ("test.json", "test.json_"),
        (" a\n b. ", "a b"),
        ("я" * 300, "я" * 100),
    ],
)
def test_a_domains_folder_suits_any_file_system(domain, folder):
    assert domain_folder(domain) == folder


@pytest.mark.parametrize("subjects", [("Физика", "физика"), ("a/b", "a:b")])
def test_domains_that_would_share_a_folder(subjects):
    with pytest.raises(JobError, match="share one folder"):
        convert(quiz(subjects), "Set", domains="Предмет")
    assert not Path("Set").exists()


def test_the_folder_alone_names_the_domain():
    summary = convert(quiz(("C/C++", "Go")), "Set", domains="предмет")
    assert summary.changes == ['the domain "C/C++" is in the folder "C-C++"']
    assert questions("Set/Go/test.json")[0]["meta"] == {"id": 5, "source_id": "1"}


def test_a_question_needs_its_domain():
    summary = convert(quiz(("История", "")), "Set", domains="Предмет")
    assert not summary.ok and summary.report.errors == 4


def test_domains_are_converted_again():
    convert(quiz(), "Set", domains="Предмет", shots=1)
    names = [f"Set/{domain}/{split}.json" for domain in ("История", "Физика") for split in ("test", "shots")]
    assert [item["meta"]["id"] for name in names for item in questions(name)] == list(range(1, 9))
    before = list(map(read, names))
    assert convert("quiz.csv", "Set", domains="Предмет", shots=1, force=True).changes == []
    assert list(map(read, names)) == before
    with pytest.raises(JobError, match="none is left in it"):
        convert(quiz(("История", "Химия")), "Set", domains="Предмет", force=True)


def test_domains_go_straight_to_the_hub():
    convert(quiz(), "hub", to="hub", domains="Предмет", shots=1, access="public")
    assert [parquet.read_table(f"hub/Физика/{split}.parquet").num_rows for split in ("test", "shots")] == [3, 1]


def pictures(*paths):
    rows = [f"{path},What is on picture {n}?,Thing {n}" for n, path in enumerate(paths)]
    return write("work/quiz.csv", "\n".join(["image,question,answer", *rows]))


def test_pictures_are_copied_and_stay_out_of_git():
    write("work/cats/1.png", b"cat")
    write("work/dogs/1.png", b"dog")
    assert convert(pictures("cats/1.png", "dogs\\1.png", "./cats/1.png"), "Set", shots=1).ok
    assert [item["inputs"]["image"] for item in questions()] == ["samples/cats/1.png"] * 2
    assert read("Set/" + questions("Set/shots.json")[0]["inputs"]["image"]) == "dog"
    assert check("Set").ok and "samples/" in read("Set/.gitignore").split()
    assert document("Set/raw_dataset_meta.json")["modalities"] == ["text", "image"]
    convert("work/quiz.csv", "hub", to="hub", access="public")
    assert parquet.read_table("hub/data/test.parquet").to_pylist()[1]["inputs"]["image"]["bytes"] == b"dog"


@pytest.mark.parametrize(
    ("path", "problem"),
    [
        ("2.png", "does not exist"),
        ("../outside.png", "lies outside"),
        ("link.png", "lies outside"),
        (".private/1.png", "is hidden"),
        ("https://example.com/1.png", "is an address"),
    ],
)
def test_a_picture_that_cannot_be_taken(path, problem):
    for name in ("outside.png", "work/1.png", "work/.private/1.png"):
        write(name, b"x")
    Path("work/link.png").symlink_to("../outside.png")
    (item,) = convert(pictures("1.png", path), "Set").report
    assert (item.rule, item.line, problem in item.message, Path("Set").exists()) == ("missing-media", 3, True, False)


def test_prompts_must_show_the_picture():
    write("work/1.png", b"x")
    (item,) = convert(pictures("1.png"), "Set", prompts=prompts("Say: {question}")).report
    assert item.message == 'no template names "image"'
    assert convert("work/quiz.csv", "Set", prompts=prompts("Say: {question}", "<image> {question}")).ok
    assert questions()[0]["instruction"] == 1


def test_the_hint_for_a_placeholder_leads_to_a_folder():
    source, given = write("q.csv", "question,answer\nOne?,1\n"), prompts("Is {claim} so?", "{claim}!")
    (item,) = convert(source, "Set", prompts=given).report
    assert "--map inputs.claim=FIELD" in item.hint
    assert convert(source, "Set", prompts=given, map={"inputs.claim": "question"}).ok
    assert questions()[0]["inputs"] == {"claim": "One?"}


def illustrated(subject, picture):
    write(f"{subject}/1.png", picture)
    return write(f"{subject}/quiz.csv", f"subject,question,image,answer\n{subject},What is in {subject}?,1.png,a cat")


def test_a_picture_is_replaced_only_for_the_sources_own_questions():
    convert(illustrated("art", "first"), "Set", domains="subject")
    with pytest.raises(JobError, match="would change for a question that the source lacks"):
        convert(illustrated("maps", "second"), "Set", domains="subject", force=True)
    assert read("Set/samples/1.png") == "first"
    summary = convert(illustrated("art", "third"), "Set", domains="subject", force=True)
    assert "replaced 1 file in samples/" in summary.changes and read("Set/samples/1.png") == "third"


def test_a_task_with_pictures_is_not_offered_to_the_dummy_model():
    convert(illustrated("art", "first"), "Set")
    assert convert("Set", "task", to="harness").next_command == "lm_eval validate --include_path task --tasks set"


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems take no such name.")
def test_a_domain_whose_name_is_not_text_is_refused():
    convert(quiz(), "Set", domains="Предмет")
    Path("Set/Физика").rename(os.fsdecode("Set/Физика".encode("cp1251")))
    for source, destination, options in (("Set", "out.xlsx", {}), (quiz(), "Set", {"domains": "Предмет"})):
        with pytest.raises(JobError, match="not in this system's encoding"):
            convert(source, destination, force=True, **options)

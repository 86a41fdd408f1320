"""--against: a question is found however each side wraps it."""

import pytest
from support import check, found, question, rules, run, sums, write

import jsonl_lint
from jsonl_lint.checks import questions

ASKED, PASSAGE = "Which is a metal?", "Iron rusts, and oak rots."
LISTED = f"{ASKED}\nA. Iron\nB. Oak"


def flat(name, prompt):
    return write(f"{name}.jsonl", [{"prompt": "Unrelated?" + name}, {"prompt": prompt, "referenceResponse": "A"}])


def folder(name, template, **inputs):
    write(
        f"{name}/test.json", {"access": "public", "data": [question(instruction=template, inputs=inputs, outputs="A")]}
    )
    return name


FORMS = {
    "bare": lambda name: flat(name, "which  is a METAL?"),
    "listed": lambda name: flat(name, f"Question: {LISTED}\nAnswer:"),
    "shuffled": lambda name: flat(name, f"{ASKED}\n(A) Oak\n(B) Iron"),
    "passage": lambda name: flat(name, f"Context: {PASSAGE}\n\nQuestion: {ASKED}"),
    "table": lambda name: write(f"{name}.csv", f"question,A,B,answer\n{ASKED},Iron,Oak,A\n"),
    "mera": lambda name: folder(name, "Read {text}, then say: {question}", text=PASSAGE, question=ASKED),
}


@pytest.mark.parametrize("other", FORMS)
@pytest.mark.parametrize("own", FORMS)
def test_any_two_forms(own, other):
    assert rules(jsonl_lint.check(FORMS[own]("own"), against=FORMS[other]("other"), select="overlap")) == ["overlap"]


def test_a_prompt_that_was_made_with_the_template():
    own = folder("own", "Say {question} now", question="a metal")
    assert rules(jsonl_lint.check(own, against=flat("other", "Say a metal now"), select="overlap")) == ["overlap"]


@pytest.mark.parametrize(
    ("own", "other"), [(LISTED, f"{ASKED}\nA. Tin\nB. Ash"), (f"{PASSAGE}\n{ASKED}", f"Tin melts.\n{ASKED}")]
)
def test_the_same_words_about_something_else(own, other):
    assert rules(jsonl_lint.check(flat("own", own), against=flat("other", other))) == []


def test_several_files_and_parts_give_each_record_once(monkeypatch):
    monkeypatch.setattr(questions, "_READINGS_AT_ONCE", 7)
    others = [write("a.jsonl", sums(3)), write("b.jsonl", [*sums(5)[::-1], "{oops"])]
    report = check(sums(40), against=others)
    assert found(report) == [(line, "overlap") for line in range(1, 6)]
    assert [item.related[0] for item in report][2:] == [("a.jsonl", 3), ("b.jsonl", 2), ("b.jsonl", 1)]
    assert any("1 record of b.jsonl" in note for note in report.notes)


def test_a_file_is_not_compared_with_itself():
    assert rules(check(sums(3), against="./data.jsonl")) == []


@pytest.mark.parametrize("content", [None, "", "{oops\n"])
def test_a_file_that_cannot_be_compared_does_not_pass(content):
    if content is not None:
        write("train.jsonl", content)
    assert "train.jsonl" in run(write("a.jsonl", sums(3)), "--against", "train.jsonl", code=2).err


@pytest.mark.parametrize("options", [[], ["--fix"]])
def test_the_option(options):
    own, other = write("a.jsonl", ["", *sums(3)][not options :]), write("train.jsonl", sums(1))
    assert "a.jsonl:1:1: warning overlap" in run(own, "--against", other, "--format", "concise", *options, code=0).out


@pytest.mark.parametrize(
    "record",
    [
        {"conversationTurns": [{"prompt": {"content": [{"text": ASKED}]}}]},
        {"messages": [{"role": "user", "content": ASKED}, {"role": "assistant", "content": "Iron"}]},
        {"prompt": ASKED, "completion": "Iron"},
    ],
)
def test_conversations_and_data_for_fine_tuning(record):
    assert found(check([{"prompt": ASKED}], against=write("train.jsonl", [record]))) == [(1, "overlap")]


def test_data_in_memory():
    rows = [{"question": "Which is a gas?", "answer": "Neon"}, {"question": ASKED, "answer": "Iron"}]
    assert found(jsonl_lint.check(rows, against=flat("train", ASKED))) == [(2, "overlap")]

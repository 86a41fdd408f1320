"""Options inside a prompt, and the rules on multiple choice."""

import json

import pytest
from support import check, fixed, found, rules

TREES = ("alder", "beech", "cedar", "larch")


def asked(number, options=TREES, answer=None, line="{}. {}", labels="ABCDE", after=""):
    lines = [line.format(label, option) for label, option in zip(labels, options, strict=False)]
    prompt = "\n".join([f"What grows on plot {number}?", *lines]) + after
    return {"prompt": prompt, "referenceResponse": answer or labels[number % 4]}


def quiz(*odd, **style):
    return [*odd, *(asked(number, **style) for number in range(1, 41))]


@pytest.mark.parametrize("after", ["", "\nAnswer:", "\n\nWhich is it? Give one letter."])
@pytest.mark.parametrize("line", ["{}. {}", "({}) {}", "{}) {}", "({}){}", "  {}: {}", "**{}.** {}", "\n{}. {}\r"])
@pytest.mark.parametrize("labels", ["ABCD", "abcd", "АБВГ", "1234"])
def test_an_option_is_found_with_its_place(labels, line, after):
    style = {"line": line, "labels": labels, "after": after}
    rows = quiz(asked(0, ("alder", "beech", "cedar", "beech"), **style), **style)
    (item,) = check(rows)
    assert (item.rule, item.message) == ("repeated-option", f"option {labels[3]} is the same as option {labels[1]}")
    assert item.column - 1 == json.dumps(rows[0], ensure_ascii=False).rindex("beech")


@pytest.mark.parametrize(
    ("prompt", "answer"),
    [
        ("Start with 0.\n1. Add 1\n2. Add 1\nWhat is the result?", "2"),
        ("Start with 5.\n1. Add 1\n2. Add 1", "7"),
        ("The lease says:\n(a) pay\n(b) pay\nWho signed it?", "Nobody"),
        ("A. Stop\nB. Stop\n" + "They walked on. " * 40 + "Which grade did they get?", "C"),
        ("A: Hello\nB: Hello\nContinue the dialogue.", None),
        ("Which of\n1. iron\n2. iron\nis right?\nA. 1\nB. 2", "A"),
        ("Group?\nA. B\nB. A\nC. O", "O"),
    ],
)
def test_other_lists_are_not_options(prompt, answer):
    assert rules(check([{"prompt": prompt} | ({"referenceResponse": answer} if answer else {})])) == []


def test_only_the_last_of_several_questions_counts():
    assert (
        rules(check([{"prompt": "One?\nA. x\nB. y\nAnswer: A\n\nTwo?\nA. x\nB. y\nC. z", "referenceResponse": "C"}]))
        == []
    )


@pytest.mark.parametrize(
    ("odd", "rule"),
    [
        (asked(0, answer="b"), "answer-form"),
        (asked(0, answer="(B)"), "answer-form"),
        (asked(0, answer="B. beech"), "answer-form"),
        (asked(0, answer="A, C"), None),
        (asked(0, answer="C", labels="ABDC"), None),
        (asked(0, answer="A and C"), None),
        (asked(0, answer="oak"), "answer-not-an-option"),
        (asked(0, answer="С"), "answer-not-an-option"),
        (asked(0, TREES[:3], "D"), "answer-not-an-option"),
        (asked(0, answer="TBD"), "placeholder-text"),
        (asked(0, ("alder", "nan", "cedar", "larch")), "placeholder-text"),
        (asked(0, ("alder", "beech", "cedar", "")), "option-count"),
        (asked(0, ("alder", "Все вышеперечисленное", "cedar", "larch")), "option-order"),
        (asked(0, ("alder", "Ninguna de las anteriores", "cedar", "larch")), "option-order"),
        (asked(0, ("alder", "beech", "All of the above", "None of the above")), None),
        (asked(0, ("alder", "beech", "None of the above", "Both A and B")), None),
    ],
)
def test_one_odd_question(odd, rule):
    assert found(check(quiz(odd))) == ([(1, rule)] if rule else [])


@pytest.mark.parametrize(("count", "expected"), [(2, 2), (5, 0)])
def test_a_number_of_options_that_many_share_is_meant(count, expected):
    rows = [asked(n, (*TREES, "oak") if n < count else TREES, "ABCD"[n % 4]) for n in range(200)]
    assert rules(check(rows)) == ["option-count"] * expected


@pytest.mark.parametrize(("count", "expected"), [(20, []), (100, ["label-imbalance"])])
def test_a_bias_among_classes_must_be_significant(count, expected):
    rows = [{"prompt": f"Review {n}", "referenceResponse": "good" if n % 5 else "bad"} for n in range(count)]
    assert rules(check(rows, task="classification")) == expected


def test_an_option_below_its_label_is_marked():
    (item,) = check([{"prompt": "Which?\nA.\n  oak\nB.\n  oak\nC. elm", "referenceResponse": "A"}])
    assert (item.rule, item.excerpt.marked) == ("repeated-option", "oak")


def test_an_option_may_start_with_initials():
    odd = {"prompt": "Who grows it?\n(A)Mills\n(B)Towns\n(C)U.S.farmers\n(D)Nobody", "referenceResponse": "C"}
    assert found(check(quiz(odd))) == []


def test_labels_that_are_joined_in_another_way():
    assert found(check(quiz(asked(0, answer="B, D"), answer="A; C"))) == [(1, "answer-form")]


def test_positions_under_letters_are_one_finding():
    (item,) = check([asked(number, answer=str(number % 4)) for number in range(40)])
    assert item.message == '"0" names no option (in 40 of 40 records)'


@pytest.mark.parametrize(("count", "expected"), [(20, []), (200, ["label-imbalance"])])
@pytest.mark.parametrize("task", ["qa", "classification"])
def test_a_bias_must_be_significant(task, count, expected):
    rows = [asked(number, answer="AABCD"[number % 5]) for number in range(count)]
    assert rules(check(rows, task=task)) == expected


def test_shuffled_options_are_a_duplicate_that_is_not_dropped():
    rows = [asked(0, answer="A"), asked(0, TREES[::-1], "D"), asked(0, TREES[::-1], "A")]
    assert found(check(rows)) == [(2, "duplicate-prompt"), (3, "conflicting-references")]
    assert fixed(rows, unsafe=True).count("\n") == 3

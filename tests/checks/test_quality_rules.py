"""Quality rules: what they find, and what they must leave alone."""

import json

import pytest
from support import AWS_KEY, check, fixed, found, rules, run, sums, write

GOOD_TEXT = [
    "Семья 👨‍👩‍👧 и флаг 🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f, 🏳️‍🌈",
    "کتاب\u200cها را می\u200cخوانم \u200f(۱۲)",
    "क्\u200dष और श्री",
    "ภาษา\u200bไทย",
    "NÃO, a AÇÃO é de SÃO JOÃO. Às vezes, «É» basta.",
    "Þýðið þetta. Jäääär on öösel.",
    "IT-отдел шлёт SMSки про Linuxе, PHPшник пишет [a-zа-я] и \\nАх",
    "Рёв стих. «С»… Р° — это не кракозябры",
    "def f():\n\treturn 1\n\f\n\tright = f()\n\tan = 2",
    "∫₀¹ x² dx ≈ 0,33 µm; \\frac{1}{2} \\times 3°",
    "AKIAIOSFODNN7EXAMPLE, ghp_" + "x" * 36 + ", -----BEGIN PRIVATE KEY----- and ASIAPACIFICECONOMIES",
    "A palavra “IRMÃ”, «AMANHÃ» e a letra Ã tem til",
    "Найдите Eк и Pатм; -cТЕГ, 0xАДРЕС",
    "It costs $5\nequal to\to $6",
    "ក\u200b\u200b\u200bខ",
    "None",
    "N/A",
]


@pytest.mark.parametrize("escaped", [False, True])
@pytest.mark.parametrize("text", GOOD_TEXT)
def test_good_text_is_quiet(text, escaped):
    assert rules(check([json.dumps({"prompt": text, "referenceResponse": text}, ensure_ascii=escaped)])) == []


@pytest.mark.parametrize(
    ("text", "rule", "spot", "repaired"),
    [
        ("Да 🙂 н\u200bет", "invisible-character", "\u200b", "Да 🙂 нет"),
        ("one\u200dtwo", "invisible-character", "\u200d", "onetwo"),
        ("abc\u202edef", "invisible-character", "\u202e", "abcdef"),
        ("2 \times 3", "invisible-character", "\times", "2 \\times 3"),
        ("Put it in \boxed{}", "invisible-character", "\boxed", "Put it in \\boxed{}"),
        ("$a \neq b \to 1$", "invisible-character", "\neq", "$a \\neq b \\to 1$"),
        ("caf\ufffd", "invisible-character", "\ufffd", None),
        ("C:\foo", "invisible-character", "\f", None),
        ("\u200b", "invisible-character", "\u200b", None),
        ("It is " + "día".encode().decode("cp1252"), "mojibake", "Ã\xada", "It is día"),
        ("Столица Перу".encode().decode("cp1251"), "mojibake", "Столица".encode().decode("cp1251"), "Столица Перу"),
        ("Столица".encode().decode("latin-1"), "mojibake", None, "Столица"),
        ("Столица Перу".encode("cp1251").decode("cp1252"), "mojibake", None, None),
        ("The с" + "at sat", "mixed-alphabet", "с", None),
        ("Да. H" + "ет", "mixed-alphabet", "H", None),
    ],
)
@pytest.mark.parametrize("escaped", [False, True])
def test_the_spot_and_the_fix(text, rule, spot, repaired, escaped):
    line = json.dumps({"prompt": text}, ensure_ascii=escaped)
    (item,) = check([line])
    assert item.rule == rule
    if spot:
        assert line[item.column - 1 :].startswith(item.excerpt.marked)
        assert json.loads(f'"{item.excerpt.marked}"') == spot
    assert json.loads(fixed([line], unsafe=True))["prompt"] == (repaired or text)


@pytest.mark.parametrize(
    ("reference", "expected"), [(" a", 1), ("a\u00a0", 1), ("    return a", 0), ("  a = 1", 0), (" a\n", 0)]
)
def test_stray_whitespace(reference, expected):
    assert rules(check([{"prompt": "x", "referenceResponse": reference}])) == ["stray-whitespace"] * expected


def test_repeats_point_to_the_first_of_their_kind():
    report = check([{"prompt": "Same?", "referenceResponse": answer} for answer in "abba"])
    assert [(item.line, item.rule, item.related[0].line) for item in report] == [
        (2, "conflicting-references", 1),
        (3, "duplicate-prompt", 2),
        (4, "duplicate-prompt", 1),
    ]


def test_a_repeat_inside_an_array_names_the_line():
    (_, item) = check(json.dumps([*sums(3), sums(3)[1]], indent=2))
    assert (item.line, item.related[0].line) == (17, 7)


def test_answers_that_are_numbers_still_tell_records_apart():
    rows = [{"prompt": "Pick one.", "referenceResponse": number} for number in (1, 2)]
    assert fixed(rows, unsafe=True).count("\n") == 2


def test_empty_and_unfilled_prompts_are_not_also_repeats():
    assert set(rules(check([{"prompt": text} for text in ("", "", "TODO", "TODO")]))) == {
        "empty-prompt",
        "placeholder-text",
    }


@pytest.mark.parametrize(
    ("labels", "expected"),
    [(["Not sure", "not_sure", "not_sure"], [(1, "label-variant")]), (["-1", "1", "A-1", "A1"], [])],
)
def test_label_variants(labels, expected):
    rows = [{"prompt": f"Review {n}", "referenceResponse": label} for n, label in enumerate(labels)]
    assert found(check(rows, task="classification")) == expected
    assert found(check(rows, task="qa")) == []


def test_one_of_two_models_failed():
    rows = [
        {
            **record,
            "modelResponses": [
                {"response": f"It is {n}.", "modelIdentifier": "good"},
                {"response": "Throttled", "modelIdentifier": "bad"},
            ],
        }
        for n, record in enumerate(sums(6))
    ]
    (item,) = check(rows)
    assert (item.rule, item.path) == ("identical-responses", "/modelResponses/1/response")


PRIVATE_KEY = "-----BEGIN RSA PRIVATE" + " KEY-----\n" + "Zm9vYmFy" * 8 + "\n" + "c2VjcmV0" * 8 + "\n"


@pytest.mark.parametrize("options", ["--format table", "--format json", "--format concise", "--diff --unsafe-fixes"])
def test_no_output_holds_a_secret(options):
    rows = [
        {"prompt": f"Use {AWS_KEY}", "category": 1},
        {"prompt": "In a key", AWS_KEY: {"deep": [f"ghp_{'a1' * 18}"]}},
        json.dumps({"prompt": f"Ключ{AWS_KEY}", "category": 4}),
        {"prompt": "key:\nAIza" + "c2VjcmV0" * 4 + "abc", "category": 5},
        {"prompt": "Config", "SecretAccessKey": "c2VjcmV0" * 5, "category": 6},
        {"prompt": PRIVATE_KEY, "category": 2},
        '{"prompt": "Escaped \\u0041' + AWS_KEY[1:] + '", "category": 3}',
        '{"prompt": "Broken ' + AWS_KEY + '",}',
        '{"prompt": "Raw ' + PRIVATE_KEY + '"}',
    ]
    done = run(write("data.jsonl", rows), "--all", *options.split(), code=1, env={"COLUMNS": "200"})
    assert not any(secret in done.out + done.err for secret in (AWS_KEY[4:], "a1" * 18, "c2VjcmV0"))


def test_a_secret_is_found_under_any_key():
    (item,) = check([{"prompt": "x", "log": [{"env": f"Ключ {AWS_KEY}"}]}], ignore="unknown-key")
    assert (item.rule, item.path, item.excerpt.marked) == ("secret", "/log/0/env", "AKIA" + "*" * 16)


def test_each_text_with_a_secret_is_found_wherever_it_stands():
    prompts = [AWS_KEY, "Nothing here", "-" * 30, f"{AWS_KEY} {AWS_KEY}", "Nor here", f"At the end: {AWS_KEY}"]
    found = check([{"prompt": prompt} for prompt in prompts])
    assert [(item.rule, item.line) for item in found] == [("secret", line) for line in (1, 4, 4, 6)]


def test_a_key_may_tell_that_its_value_is_a_secret():
    assert rules(check([{"prompt": "x", "aws_secret_access_key": "a1/B" * 10}], ignore="unknown-key")) == ["secret"]


def test_the_tail_of_mojibake_is_not_trimmed():
    assert "voilà" in fixed([{"prompt": "x", "referenceResponse": "voilà".encode().decode("cp1252")}], unsafe=True)

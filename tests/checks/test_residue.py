"""What templates, exports and failed calls leave behind, and the good text that looks like it."""

import pytest
from support import check, fixed, rules


def record(prompt="Name a metal.", reference="Iron", response="Tin"):
    responses = [{"response": response, "modelIdentifier": "m"}]
    return {"prompt": prompt, "referenceResponse": reference, "modelResponses": responses}


@pytest.mark.parametrize(
    ("fields", "rule", "spot"),
    [
        ({"prompt": "Greet {{ user.name }}."}, "unfilled-placeholder", "{{ user.name }}"),
        ({"prompt": "Use this information: {context}\nAnswer format: yes or no"}, "unfilled-placeholder", "{context}"),
        ({"prompt": "{laughs} Say {old_saying} again."}, "unfilled-placeholder", "{old_saying}"),
        ({"prompt": "{riddle}"}, "unfilled-placeholder", "{riddle}"),
        ({"prompt": "Переведите: {текст}"}, "unfilled-placeholder", "{текст}"),
        ({"response": "Tin. Regards, [Company Name]"}, "unfilled-placeholder", "[Company Name]"),
        ({"reference": "TODO: ask a chemist"}, "unfilled-placeholder", "TODO"),
        ({"reference": "['Iron', 'Tin']"}, "markup-residue", None),
        ({"response": "<think>\nHm.\n</think>Tin"}, "markup-residue", "<think>"),
        ({"response": "Tin<|im_end|>"}, "markup-residue", "<|im_end|>"),
        ({"reference": "About 7.999999999999999 g"}, "float-noise", "7.999999999999999"),
        ({"response": "Traceback (most recent call last):\n  File"}, "failed-response", None),
        ({"response": "botocore.exceptions.ReadTimeoutError: no answer"}, "failed-response", None),
        ({"response": "[FLOW_ERROR] access denied"}, "failed-response", None),
        ({"response": '{"error": "overloaded"}'}, "failed-response", None),
    ],
)
def test_faults(fields, rule, spot):
    (item,) = check([record(**fields)])
    assert item.rule == rule and spot in (None, item.excerpt.marked)


@pytest.mark.parametrize(
    "fields",
    [
        {"prompt": "Does {x_n} converge?"},
        {"prompt": "Ann: So {cough} shall we begin? Who spoke?"},
        {"prompt": "What does sleep {seconds} do on a router?"},
        {"prompt": "Reply in the format {answer}."},
        {"prompt": "What does ${HOME} hold, and /users/{name}?"},
        {"prompt": "Write a letter to my landlord.", "response": "Dear Sir, I am leaving. [Your Name]"},
        {"response": "See [your account](https://example.com)."},
        {"prompt": "<|begin_of_text|>Name a metal.<|eot_id|>"},
        {"prompt": "What does <|endoftext|> do in a tokenizer?"},
        {"reference": "<p>Iron &amp; tin</p>"},
        {"prompt": "Give a list of metals.", "reference": "['Iron', 'Tin']"},
        {"prompt": "What is 0.1 + 0.2 in Python?", "reference": "0.30000000000000004"},
        {"reference": "0.00000000000000016 or 0.9999999 or 1.6666666666666667"},
        {"prompt": "What does this print? 1/0", "response": "ZeroDivisionError: division by zero"},
        {"reference": "KeyError: 'a'", "response": "KeyError: 'b'"},
        {"response": "Error bars show the spread."},
    ],
)
def test_good_text(fields):
    assert rules(check([record(**fields)])) == []


def test_an_unfilled_template_is_no_duplicate_and_is_never_dropped():
    rows = [{"prompt": "Translate {sentence}."}] * 3
    assert rules(check(rows)) == ["unfilled-placeholder"] * 3
    assert fixed(rows, unsafe=True, ignore="unfilled-placeholder").count("\n") == 3


def test_one_error_throughout_is_one_finding():
    rows = [record(f"Name metal {n}.", response="Error: timed out") for n in range(6)]
    assert rules(check(rows)) == ["identical-responses"]
    assert rules(check(rows, select="failed-response")) == ["failed-response"] * 6


def test_models_may_agree_on_labels():
    def agreeing(n):
        responses = [{"response": f"Label {n}", "modelIdentifier": name} for name in "ab"]
        return {"prompt": f"Review {n}", "referenceResponse": f"Label {n}", "modelResponses": responses}

    assert rules(check(list(map(agreeing, range(30))))) == []

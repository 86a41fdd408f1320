"""Whatever its records are like, a source converts, has findings, or is asked about with commands that run."""

import json
import random
import shlex

import pytest
from support import write

from jsonl_lint import JobError, convert

NAMES = [
    "question",
    "questions",
    "input",
    "text",
    "prompt",
    "passage",
    "instruction",
    "answer",
    "answers",
    "label",
    "target",
    "correct",
    "options",
    "choices",
    "A",
    "B",
    "C",
    "1",
    "2",
    "option1",
    "option2",
    "wrong_answers",
    "id",
    "category",
    "messages",
    "turns",
    "response",
    "image",
    "items",
    "data",
    "meta",
    "zq",
    "role",
    "content",
]
SCALARS = [
    None,
    True,
    0,
    1,
    2,
    -1,
    1.5,
    "",
    " ",
    "A",
    "B",
    "b)",
    "1",
    "user",
    "oak",
    "a.png",
    "[]",
    "['x', 'y']",
    "{x}",
]
SCALARS += ["A) oak B) elm", "A) oak", "B) elm", "Which of these is a tree?", "Ann picked two pears on Monday."]
OPTIONS = [
    {},
    {},
    {},
    {"template": "{question} {options}"},
    {"template": "{prompt} A. {option_a} B. {option_b}"},
    {"map": "context=zq"},
    {"map": "options=A,B"},
    {"job": "retrieve"},
    {"answer_numbers": "from-1"},
    {"records": "items"},
    {"to": "mera"},
]


def shape(chance, depth):
    """A maker of values that are alike, most of the time."""
    kind = chance.random() if depth else 0
    if kind < 0.6:
        usual = chance.sample(SCALARS, chance.randint(1, 3))
        return lambda: chance.choice(usual if chance.random() < 0.95 else [*SCALARS, [], {}, [1], {"a": 1}])
    if kind < 0.85:
        item = shape(chance, depth - 1)
        return lambda: [item() for _ in range(chance.choice([0, 1, 2, 2, 2, 3]))]
    return objects(chance, depth - 1)


def objects(chance, depth):
    names = chance.sample(NAMES, chance.randint(0, 4)) + chance.sample(NAMES[:4], depth == 3)
    makers = {name: shape(chance, depth) for name in names}
    return lambda: {name: make() for name, make in makers.items() if chance.random() < 0.97}


def keywords(command):
    words = [word for word in shlex.split(command)[4:] if word != "--force"]
    found = {}
    for option, value in zip(words[::2], words[1::2], strict=True):
        name = option.removeprefix("--").replace("-", "_")
        found[name] = [*found.get(name, ()), value] if name in ("map", "drop") else value.replace("\\n", "\n")
    return found


def attempt(seed):
    chance = random.Random(seed)
    make, options = objects(chance, 3), chance.choice(OPTIONS)
    rows = [make() for _ in range(chance.choice([1, 3, 12]))]
    source = write("in.json", json.dumps(chance.choice([rows, rows, {"items": rows}, rows[0]])))
    try:
        summary = convert(source, f"out{seed}" if "to" in options else "out.jsonl", force=True, **options)
    except JobError as error:
        for index, (_, command) in enumerate(error.commands):
            if "FIELD" not in command:
                convert(
                    source, f"out{seed}-{index}" if "to" in options else "out.jsonl", force=True, **keywords(command)
                )
    else:
        assert summary.ok or summary.report.errors


@pytest.mark.parametrize("start", range(0, 400, 100))
def test_nothing_else_happens(start):
    for seed in range(start, start + 100):
        attempt(seed)

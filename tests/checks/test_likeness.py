"""near-duplicate chooses its candidates, and must still find the pairs."""

import random

import pytest
from support import check


@pytest.mark.parametrize(
    ("words", "opening"), [(8, ""), (300, ""), (40, "Read this with care, and then answer. " * 10)]
)
@pytest.mark.parametrize(("letters", "space"), [("abcdefgh", " "), ("абвгдежз", " "), ("日月火水木金土山", "")])
def test_a_typing_error_is_found_among_many(letters, space, words, opening):
    chance = random.Random(0)
    vocabulary = ["".join(chance.choices(letters, k=5)) for _ in range(200)]
    texts = [opening + space.join(chance.choices(vocabulary, k=words)) for _ in range(300)]
    texts += [text[:-20] + "x" + text[-19:] for text in texts[:20]]
    report = check([{"prompt": text} for text in texts], select="near-duplicate")
    assert [(item.line, item.related[0].line) for item in report] == [(300 + n, n) for n in range(1, 21)]

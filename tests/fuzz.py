"""Coverage-guided fuzzing of the parsers. It needs atheris, and is not part of the test run.

python tests/fuzz.py TARGET -max_total_time=60

The targets are json, paths, where, options and lists. `growth` repeats pieces of its input, to find slow patterns.
"""

import io
import json
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["jsonl_lint"]):
    from jsonl_lint import JobError, check, convert, fix
    from jsonl_lint.checks.answers import read_answer
    from jsonl_lint.checks.lists import last_lists
    from jsonl_lint.files.json.edits import apply_edits
    from jsonl_lint.files.json.output import compact
    from jsonl_lint.files.json.syntax import diagnose
    from jsonl_lint.files.json.values import parse_strictly
    from jsonl_lint.layouts.options import labelled_run
    from jsonl_lint.layouts.selection import Condition
    from jsonl_lint.layouts.values import unpacked

JSON_SEEDS = [
    b'{"prompt": "Say \\"\\u00e9\\"", "referenceResponse": -1.5e3, "category": null}\r\n\n{"Prompt": "\xd0\x94a"}',
    b"{'prompt': 'a', b: [True, NaN,], \xe2\x80\x9cc\xe2\x80\x9d: \"x\ty\"} // z",
    b'\xef\xbb\xbf```json\n[\n {"question": "a", "choices": ["b"], "answer": 0},\n {\n  "prompt": "b"\n }\n]\n```',
    b'{"access": "public", "data": [{"instruction": "{q}", "inputs": {"q": 1}, "outputs": ["a"], "meta": {"id": 1}}]}',
    b'{"conversationTurns": [{"prompt": {"content": [{"text": "a"}]}, "output": {"text": "b"}}]}',
    b'{"prompt": "a", "modelResponses": [{"response": "b", "modelIdentifier": "m"}]}',
]


def is_valid(text):
    try:
        parse_strictly(text)
    except ValueError:
        return False
    return True


def try_json(data):
    if data.decode(errors="ignore").encode() == data and data.count(b"[") + data.count(b"{") < 100:
        diagnosis = diagnose(data)
        assert is_valid(data) == (not diagnosis.faults)
        if diagnosis.repairs is not None:
            json.loads(apply_edits(data, diagnosis.repairs))
    once, twice, converted = io.BytesIO(), io.BytesIO(), io.BytesIO()
    fix(io.BytesIO(data), unsafe=True, output=once, isolated=True)
    fix(io.BytesIO(once.getvalue()), unsafe=True, output=twice, isolated=True)
    assert once.getvalue() == twice.getvalue()
    try:
        if convert(io.BytesIO(data), converted, skip_invalid=True).ok:
            assert check(io.BytesIO(converted.getvalue()), isolated=True, ignore="other-format").ok
    except JobError:
        pass


def lines_of(*records):
    return io.BytesIO(b"".join(compact(record) + b"\n" for record in records))


def parts_of(data, count):
    """Texts, which the input parts with a tilde."""
    return [*data.decode(errors="ignore").split("~", count - 1), *[""] * count][:count]


def converts_validly(source, **reading):
    converted = io.BytesIO()
    with suppress(JobError):
        if convert(source, converted, skip_invalid=True, **reading).ok:
            assert check(io.BytesIO(converted.getvalue()), isolated=True, ignore="other-format").ok


NESTED = {"q": "Why?", "a": ["b", 2, None], "0": {"": [[]]}, "d": [{"q": "How?", "a": {"t": ["c"]}}, {"q": 1}, "e"]}


def try_paths(data):
    question, answer, records, drop = parts_of(data, 4)
    roles = {role: path for role, path in (("question", question), ("reference", answer)) if path}
    converts_validly(lines_of(NESTED, {"d": {}}), map=roles, records=records or None, drop=[drop] if drop else None)


def try_where(data):
    written, value = parts_of(data, 2)
    converts_validly(lines_of({"question": "Why?", "answer": "So", "n": unpacked(value)}), where=[written])
    with suppress(JobError):
        condition = Condition.parse(written)
        equal, unequal = (condition._replace(operator=sign).holds(unpacked(value)) for sign in ("=", "!="))
        assert equal != unequal


def try_options(data):
    prompt, answer = parts_of(data, 2)
    for listing in last_lists(prompt):
        assert 0 <= listing.start < listing.end <= len(prompt)
        for start, text in zip(listing.starts, listing.texts, strict=True):
            assert prompt.startswith(text, start) and listing.start < start <= listing.end - len(text)
        named = read_answer(answer, listing.labels, listing.texts)
        assert all(0 <= position < len(listing.labels) for position in named.positions)
        assert not named.stray or answer[slice(*named.stray)].strip()
    source = lines_of({"prompt": prompt, "referenceResponse": answer})
    assert all(1 <= (found.column or 1) <= len(source.getvalue()) for found in check(source, isolated=True))


def try_lists(data):
    options, answer = parts_of(data, 2)
    assert (value := unpacked(options)) is options or type(value) in (list, dict)
    assert all(item in options for item in labelled_run(options) or ())
    converts_validly(lines_of({"question": "Which?", "options": options, "answer": answer}))


def try_growth(data):
    before, piece, after = parts_of(data, 3)

    def seconds(size):
        text = before + piece * (size // max(len(piece), 1)) + after
        start = time.process_time()
        response = {"response": text, "modelIdentifier": "m"}
        check(lines_of({"prompt": text, "referenceResponse": text, "modelResponses": [response]}), isolated=True)
        converts_validly(lines_of({"question": text, "options": text, "answer": text}))
        converts_validly(lines_of({"question": "Which?", "options": ["a", "b"], "answer": text}), where=["answer!=1"])
        return time.process_time() - start

    assert (long := seconds(8000)) < 0.2 or long < 8 * seconds(2000)


TARGETS = {
    "json": (try_json, JSON_SEEDS),
    "paths": (try_paths, [b"q~a.0", b"d.*.q~a.-1~~0", b"q~a.t.*~d.*", b"~~d~a.*"]),
    "where": (try_where, [b"n>=1.5e3~2000", b"n != a~['a', 1]", b"n.0<2020-01-01~[true]"]),
    "options": (try_options, [b"Which?\nA. oak\nB. elm\n\nAnswer:~A, B", "(А) да\n(Б) нет\n1) a\n**2)** b~Б".encode()]),
    "lists": (try_lists, [b"['a' \"b\"]~0", b"(A) oak, (B) elm~B", b"{'text': ['a', 'b'], 'label': ['A', 'B']}~[1]"]),
    "growth": (try_growth, [b"A. a\nB. b~ ~c", b"['~a' '~]", b"{name} ~1~.0000000", b"&amp;~\n~"]),
}

if __name__ == "__main__":
    target, seeds = TARGETS[sys.argv.pop(1)]
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(seeds):
            Path(corpus, str(number)).write_bytes(seed)
        atheris.Setup([*sys.argv, "-max_len=400", "-timeout=20", corpus], target)
        atheris.Fuzz()

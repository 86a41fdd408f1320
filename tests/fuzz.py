"""Coverage-guided fuzzing of the JSON readers and fixes. It needs atheris, and is not part of the test run.

python tests/fuzz.py -max_total_time=60
"""

import io
import json
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["jsonl_lint"]):
    from jsonl_lint import JobError, check, convert, fix
    from jsonl_lint.files.json.edits import apply_edits
    from jsonl_lint.files.json.syntax import diagnose
    from jsonl_lint.files.json.values import parse_strictly

SEEDS = [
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


def try_one(data):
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


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(SEEDS):
            Path(corpus, str(number)).write_bytes(seed)
        atheris.Setup([*sys.argv, "-max_len=400", "-timeout=5", corpus], try_one)
        atheris.Fuzz()

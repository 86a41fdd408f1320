"""Builds the benchmark's inputs from real text: Debian's fortunes and fortunes-ru.

There are three kinds of text: `en` and `ru` are single sayings, and `long` is several with a table of figures.
"""

import csv
import json
import random
import shutil
import sys
from functools import cache
from itertools import chain, cycle
from pathlib import Path

import jsonl_lint

FORTUNES = Path("/usr/share/games/fortunes")
SAMPLE_FOLDER = Path(__file__).parents[1] / "samples" / "Sums"


@cache
def sayings(language):
    """Each with the name of its file. Those with faults of their own are left out, so that a check passes."""
    files = sorted((FORTUNES / "ru" if language == "ru" else FORTUNES).glob("*.u8"))
    found = [(text.strip(), file.stem) for file in files for text in file.read_text("utf-8").split("\n%\n")]
    found = [(text, name) for text, name in found if 20 < len(text) < 400]
    if not found:
        sys.exit("Install Debian's fortunes and fortunes-ru first.")
    probe = Path("probe.jsonl")
    write_lines(probe, ({"prompt": text} for text, _ in found))
    faulty = {item.line for item in jsonl_lint.check(probe, isolated=True)}
    probe.unlink()
    return [saying for line, saying in enumerate(found, 1) if line not in faulty]


def long_records(count):
    chance, texts = random.Random(0), sayings("en")
    for number in range(count):
        (text, name), others = chance.choice(texts), [text for text, _ in chance.sample(texts, 2)]
        figures = [
            f"| {chance.randrange(1990, 2027)}-{chance.randrange(1, 13):02} | ${chance.randrange(10**7) / 100:,.2f} "
            f'| {chance.uniform(-40, 40):+.1f}% | "lot #{chance.randrange(999)}" (x/{chance.randrange(2, 9)}) |'
            for _ in range(6)
        ]
        prompt = "\n\n".join([f"{number}. {text}", "\n".join(figures), *others])
        yield {"prompt": prompt, "referenceResponse": f"{chance.randrange(10**6) / 100:,.2f} USD", "category": name}


def records(language, count):
    if language == "long":
        yield from long_records(count)
        return
    for number, (text, name) in zip(range(count), cycle(sayings(language))):
        yield {"prompt": f"{number}. {text}", "referenceResponse": f"{max(text.split(), key=len)}.", "category": name}


def with_options(record):
    words = (record["prompt"].split() * 4)[1:]
    options = {label: f"{word} {position}" for position, (label, word) in enumerate(zip("ABCD", words, strict=False))}
    answer = "ABCD"[len(record["prompt"]) % 4]
    return {"question": record["prompt"], **options, "answer": answer, "subject": record["category"]}


def with_listed_options(record):
    row = with_options(record)
    lines = [row["question"], *(f"{label}. {row[label]}" for label in "ABCD")]
    return record | {"prompt": "\n".join(lines), "referenceResponse": row["answer"]}


def as_chat(record):
    turns = {"system": "Answer briefly.", "user": record["prompt"], "assistant": record["referenceResponse"]}
    return {"messages": [{"role": role, "content": text} for role, text in turns.items()]}


def reply(record):
    return f"I think of {record['prompt'][:60]}"


def as_batch_output(record):
    asked = {"messages": [{"role": "user", "content": [{"text": record["prompt"]}]}]}
    return {"modelInput": asked, "modelOutput": {"output": {"message": {"content": [{"text": reply(record)}]}}}}


def as_result(record):
    details = [{"explanation": f"The response is about {record['category']}."}]
    score = {"metricName": "Builtin.Correctness", "result": len(record["prompt"]) % 3 / 2, "evaluatorDetails": details}
    responses = [{"response": reply(record), "modelIdentifier": "a"}]
    return {"automatedEvaluationResult": {"scores": [score]}, "inputRecord": record, "modelResponses": responses}


def as_ragas(record):
    asked, passages = record["prompt"], [record["prompt"][::-1], f"Filed under {record['category']}, among others."]
    return {
        "user_input": asked,
        "retrieved_contexts": passages,
        "response": reply(record),
        "reference": record["referenceResponse"],
    }


VARIANTS = {
    "chats": as_chat,
    "batch": as_batch_output,
    "results": as_result,
    "ragas": as_ragas,
    "choices": with_options,
    "listed": with_listed_options,
    "judge": lambda record: record | {"modelResponses": [{"response": reply(record), "modelIdentifier": "a"}]},
    "faulty": lambda record: record | {"referenceResponse": len(record["prompt"])},
}


def write_lines(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def build(name):
    """`name` is LANGUAGE-COUNT[-VARIANT].EXTENSION, made in the working directory unless it is there already."""
    path = Path(name)
    if path.exists():
        return
    stem, _, extension = name.partition(".")
    language, count, variant = [*stem.split("-"), ""][:3]
    rows, draft = map(VARIANTS.get(variant, dict), records(language, int(count))), Path(f"draft.{extension}")
    if extension == "jsonl":
        write_lines(draft, rows)
    elif extension == "csv":
        with draft.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, first := next(rows))
            writer.writeheader()
            writer.writerows(chain([first], rows))
    elif extension in ("xlsx", "parquet"):
        import pandas

        frame = pandas.DataFrame(rows)
        (frame.to_excel if extension == "xlsx" else frame.to_parquet)(draft, index=False)
    else:
        build(f"{stem}.jsonl")
        if variant == "documented":
            shutil.copytree(SAMPLE_FOLDER, draft, ignore=shutil.ignore_patterns("[!r]*"))
        jsonl_lint.convert(f"{stem}.jsonl", draft, to="mera", access="public", shots=5 if variant else 0, force=True)
    draft.rename(path)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        build(name)

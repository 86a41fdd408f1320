"""Builds the benchmark's inputs from real text: Debian's fortunes and fortunes-ru.

There are three kinds of text: `en` and `ru` are single sayings, and `long` is several with a table of figures.
"""

import csv
import gzip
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


def turn(record, key):
    passages = {"retrievalResults": [{"content": {"text": record["prompt"]}}]}
    output = {"knowledgeBaseIdentifier": "kb", key: passages}
    output |= {"text": record["referenceResponse"]} if key == "retrievedPassages" else {}
    return {"conversationTurns": [{"prompt": {"content": [{"text": record["prompt"]}]}, "output": output}]}


def answered(record, models):
    responses = [{"response": record["referenceResponse"], "modelIdentifier": model} for model in models]
    return record | {"modelResponses": responses}


def with_options(record):
    options = dict(zip("ABCD", (record["prompt"].split() * 4)[1:], strict=False))
    answer = "ABCD"[len(record["prompt"]) % 4]
    return {"question": record["prompt"], **options, "answer": answer, "subject": record["category"]}


def with_other_columns(record):
    number = int(record["prompt"].partition(".")[0])
    answer = record["referenceResponse"] + " " * (number % 50 == 0)
    topic = record["category"] if number % 7 else ""
    return {"id": number, "Question": record["prompt"], "Answer": answer, "Topic": topic, "source": "web", "note": ""}


VARIANTS = {
    "choices": with_options,
    "untidy": with_other_columns,
    "judge": lambda record: answered(record, "a"),
    "human": lambda record: answered(record, "ab"),
    "retrieve": lambda record: turn(record, "retrievedResults"),
    "generate": lambda record: turn(record, "retrievedPassages"),
    "faulty": lambda record: record | {"referenceResponse": 42},
    "equal": lambda record: {"prompt": "The same again"},
    "categories": lambda record: record | {"category": record["prompt"].partition(".")[0]},
    "long": lambda record: record | {"prompt": (record["prompt"] + " ") * (2000 // len(record["prompt"].encode()))},
}


def write_lines(path, rows, escaped=False, end="\n"):
    with (gzip.open if path.suffix == ".gz" else open)(path, "wt", encoding="utf-8", newline="") as file:
        file.writelines(json.dumps(row, ensure_ascii=escaped) + end for row in rows)


def build(name):
    """`name` is LANGUAGE-COUNT[-VARIANT].EXTENSION, made in the working directory unless it is there already."""
    path = Path(name)
    if path.exists():
        return
    stem, _, extension = name.partition(".")
    language, count, variant = [*stem.split("-"), ""][:3]
    rows, draft = map(VARIANTS.get(variant, dict), records(language, int(count))), Path(f"draft.{extension}")
    if extension in ("jsonl", "jsonl.gz"):
        write_lines(draft, rows, variant == "escaped", {"crlf": "\r\n", "broken": ",\n"}.get(variant, "\n"))
    elif extension == "json":
        draft.write_text(json.dumps(list(rows), indent=2, ensure_ascii=False), "utf-8")
    elif extension == "csv":
        with draft.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, first := next(rows))
            writer.writeheader()
            writer.writerows(chain([first], rows))
    elif extension in ("xlsx", "parquet"):
        import pandas

        frame = pandas.DataFrame(rows)
        (frame.to_excel if extension == "xlsx" else frame.to_parquet)(draft, index=False)
    elif extension == "files":
        draft.mkdir()
        for number in range(int(count)):
            write_lines(draft / f"{number}.jsonl", records(language, 20))
    else:
        build(f"{stem}.jsonl")
        if variant == "documented":
            shutil.copytree(SAMPLE_FOLDER, draft, ignore=shutil.ignore_patterns("[!r]*"))
        jsonl_lint.convert(f"{stem}.jsonl", draft, to="mera", access="public", shots=5 if variant else 0, force=True)
    draft.rename(path)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        build(name)

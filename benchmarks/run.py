"""Times jsonl-lint beside its peers, and prints a Markdown table. For Linux.

python benchmarks/run.py [PATTERN] [--runs N] [--data FOLDER]
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

HERE = Path(__file__).resolve().parent
ANY_SIZE = "--ignore too-many-records"
PEERS_CHECKS = "--select invalid-json,not-an-object,missing-key,wrong-type,empty-prompt"
TEXTS = ("en", "ru", "long")

# The work, its input, our arguments, the peer, and the target ratio. IN is the input, and out* is deleted.
CASES = [
    ("Check 1,000 records", "1000.jsonl", "IN --task qa", "empty", 0.5),
    *(
        (f"{name} to JSONL, 1,000", f"1000.{name.lower()}", "convert IN out.jsonl", "pandas_table IN out.j", 0.5)
        for name in ("CSV", "XLSX", "Parquet")
    ),
    ("Sample 1,000 of 200,000", "200000.jsonl", "convert IN out.jsonl --sample 1000", "pandas_sample IN out.j", 0.33),
    ("JSONL to MERA, 200,000", "200000.jsonl", "convert IN out", "json_to_mera IN out.json", 0.5),
    (
        "MERA to JSONL, 200,000",
        "200000.mera",
        f"convert IN out.jsonl {ANY_SIZE}",
        "json_from_mera IN/test.json out.j",
        0.75,
    ),
    ("Check a MERA folder, 200,000", "200000-documented.mera", "IN", "json_load IN/test.json", 1.5),
    ("Check 1M records, the peer's checks", "1000000.jsonl", f"IN {PEERS_CHECKS}", "orjson_schema IN", 1),
    ("Check 1M records, default rules", "1000000.jsonl", f"IN --task qa {ANY_SIZE}", "orjson_schema IN", 3),
]
SIZES = (1000, 200_000)
LIMITLESS = {"ignore": "too-many-records"}

# The work, the function, its arguments and its options. N is the size, and a name with it in is an input.
FEATURES = [
    ("Check options inside prompts", "check", ["ru-N-listed.jsonl"], LIMITLESS),
    ("Check judge records", "check", ["ru-N-judge.jsonl"], LIMITLESS),
    ("Check --against", "check", ["ru-1000.jsonl"], {"against": "long-N.jsonl"}),
    ("Check, every record faulty, --all", "check", ["ru-N-faulty.jsonl"], {"list_all": True}),
    ("A sheet with options to JSONL", "convert", ["ru-N-choices.csv", "out.jsonl"], LIMITLESS),
    ("Chats to JSONL", "convert", ["ru-N-chats.jsonl", "out.jsonl"], LIMITLESS),
    ("--to batch", "convert", ["ru-N.jsonl", "out.jsonl"], {"to": "batch"}),
    ("--join", "convert", ["ru-N.jsonl", "out.jsonl"], {"joins": "a=ru-N-batch.jsonl", **LIMITLESS}),
    (
        "Own RAG output",
        "convert",
        ["ru-N-ragas.jsonl", "out.jsonl"],
        {"job": "retrieve-generate", "responses": "a=response", **LIMITLESS},
    ),
    ("Scores", "stats", ["ru-N-results.jsonl"], {}),
    ("Two runs", "stats", ["ru-N-results.jsonl", "ru-N-results.jsonl"], {}),
    ("Failures to JSONL", "convert", ["ru-N-results.jsonl", "out.jsonl"], {"where": "Correctness<1", **LIMITLESS}),
    ("Results to a workbook", "convert", ["ru-N-results.jsonl", "out.xlsx"], {}),
    ("A sheet to MERA domains", "convert", ["ru-N-choices.csv", "out"], {"domains": "subject"}),
    ("MERA to a workbook", "convert", ["ru-N-documented.mera", "out.xlsx"], {}),
    ("--few-shot", "convert", ["ru-N-documented.mera", "out.jsonl"], {"few_shot": 5, **LIMITLESS}),
    ("--to harness", "convert", ["ru-N-documented.mera", "out"], {"to": "harness"}),
]
OPTION_NAMES = {"joins": "join", "responses": "response", "list_all": "all"}
PROGRAM = Path(sys.executable).with_name("jsonl-lint")


def command(text, source, ours):
    words = text.replace("IN", source).split()
    if words == ["empty"]:
        return [sys.executable, HERE / "empty_app.py", source]
    return [PROGRAM, *words] if ours else [sys.executable, HERE / "peers.py", *words]


def megabytes(process):
    """The proportional set size of a process and its workers, so that shared pages count once."""
    try:
        own = int(re.search(r"Pss:\s+(\d+)", Path(f"/proc/{process}/smaps_rollup").read_text())[1]) / 1024
        return own + sum(map(megabytes, Path(f"/proc/{process}/task/{process}/children").read_text().split()))
    except (OSError, TypeError):
        return 0


def measure(arguments, watch_memory=False):
    """The seconds, and with `watch_memory` the peak megabytes."""
    for path in Path().glob("out*"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    peak, started = 0, time.perf_counter()
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        while watch_memory and process.poll() is None:
            peak = max(peak, megabytes(process.pid))
            time.sleep(0.02)
        complaint = process.stderr.read().decode()
    if process.returncode not in (0, 1) or "Traceback" in complaint:
        sys.exit(f"{arguments} failed: {complaint}")
    return time.perf_counter() - started, peak


def build(*names):
    subprocess.run([sys.executable, HERE / "inputs.py", *names], check=True)


def beside_peer(source, ours, peer, runs):
    """Median seconds of each, run in turn, and our peak memory from a run of its own."""
    build(source)
    commands = command(ours, source, True), command(peer, source, False)
    seconds, memory = measure(commands[0], watch_memory=True)
    times = [[measure(each)[0] for each in commands] for _ in range(runs * (7 if seconds < 0.3 else 1))]
    return [median(column) for column in zip(*times, strict=True)], memory


def both_ways(function, arguments, options, size):
    """Seconds through the command and through Python, and the command's peak memory."""
    arguments = [argument.replace("-N", f"-{size}") for argument in arguments]
    options = {
        name: value.replace("-N", f"-{size}") if type(value) is str else value for name, value in options.items()
    }
    build(*re.findall(r"(?:ru|long)-\d[\w.-]*", f"{arguments} {options}"))
    words = [
        word
        for name, value in options.items()
        for word in (f"--{OPTION_NAMES.get(name, name).replace('_', '-')}", *([] if value is True else [str(value)]))
    ]
    seconds, memory = measure([PROGRAM, function, *arguments, *words], watch_memory=size > 1000)
    in_python, _ = measure(
        [sys.executable, "-c", f"import jsonl_lint; jsonl_lint.{function}(*{arguments}, **{options})"]
    )
    return seconds, in_python, memory


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="run only the rows that match")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--data", type=Path, default=Path(tempfile.gettempdir(), "jsonl-lint-benchmark"))
    options = parser.parse_args()
    options.data.mkdir(exist_ok=True)
    os.chdir(options.data)
    # An installed package has its bytecode, and a user's output is buffered.
    for name in ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED"):
        os.environ.pop(name, None)
    Path("jsonl-lint.toml").write_text("strict = false\n")

    print("| Work | English | Russian | Long | Target | Seconds | MB |\n|---|--:|--:|--:|--:|--:|--:|")
    for work, source, ours, peer, target in CASES:
        if re.search(options.pattern, f"peer {work}"):
            times, memory = zip(
                *(beside_peer(f"{text}-{source}", ours, peer, options.runs) for text in TEXTS), strict=True
            )
            ratios = [round(own / other, 2) for own, other in times]
            shown = " | ".join(f"{ratio:.2f}" if ratio <= target else f"**{ratio:.2f}**" for ratio in ratios)
            seconds = [own for own, _ in times]
            print(
                f"| {work} | {shown} | {target} | {min(seconds):.2f}–{max(seconds):.2f} | {max(memory):.0f} |",
                flush=True,
            )
    print("\n| Feature | Command, 1,000 | Python | Command, 200,000 | Python | MB |\n|---|--:|--:|--:|--:|--:|")
    for work, *call in FEATURES:
        if re.search(options.pattern, f"feature {work}"):
            (*small, _), (*large, memory) = (both_ways(*call, size) for size in SIZES)
            print(
                f"| {work} | {' | '.join(f'{seconds:.2f}' for seconds in small + large)} | {memory:.0f} |", flush=True
            )


if __name__ == "__main__":
    main()

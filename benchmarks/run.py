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
OTHER_WORK = [
    *((f"Check 1,000 {job} records", f"1000-{job}.jsonl", "IN") for job in ("judge", "human", "retrieve", "generate")),
    ("Check 100,000 RAG records", "100000-generate.jsonl", f"IN {ANY_SIZE}"),
    ("Check 500 files", "500.files", "IN"),
    ("near-duplicate, 10,000", "10000.jsonl", "IN --select near-duplicate"),
    *(
        (f"Check 1M, {kind}", f"1000000-{kind}.jsonl", f"IN {ANY_SIZE}")
        for kind in ("escaped", "crlf", "equal", "categories")
    ),
    ("Check 100,000, long prompts", "100000-long.jsonl", f"IN {ANY_SIZE}"),
    ("1M wrong types, concise", "1000000-faulty.jsonl", "IN --format concise"),
    ("100,000 syntax errors", "100000-broken.jsonl", "IN"),
    *(
        (f"100,000 findings, {form}", "100000-faulty.jsonl", f"IN --format {form}")
        for form in ("table", "concise", "json", "github", "sarif")
    ),
    ("100,000 findings, table --all", "100000-faulty.jsonl", "IN --all"),
    *((f"--fix, {size:,} faulty", f"{size}-faulty.jsonl", "out.jsonl --fix") for size in (1000, 100_000)),
    ("--diff, 100,000 faulty", "100000-faulty.jsonl", "IN --diff"),
    ("Check a MERA folder, 100", "100-documented.mera", "IN"),
    *((f"docs, {size:,}", f"{size}-documented.mera", "docs IN --check") for size in (100, 200_000)),
    *((f"--to hub, {size:,}", f"{size}-documented.mera", "convert IN out --to hub") for size in (100, 200_000)),
    *(
        (f".{kind} to JSONL, {size:,}", f"{size}.{kind}", f"convert IN out.jsonl {ANY_SIZE}")
        for kind in ("json", "jsonl.gz")
        for size in (1000, 100_000)
    ),
    *(
        (f"{option}, {size:,}", f"{size}.jsonl", f"convert IN out.jsonl {option}")
        for option in ("--sample 500", "--split")
        for size in (1000, 1_000_000)
    ),
    *((f"--to xlsx, {size:,}", f"{size}.jsonl", "convert IN out.xlsx") for size in (1000, 100_000)),
    *((f"stats, {size:,}", f"{size}.jsonl", "stats IN") for size in (1000, 1_000_000)),
    ("Python: check, 1,000", "1000.jsonl", "python check('IN')"),
    ("Python: check, 1M", "1000000.jsonl", "python check('IN')"),
    ("Python: convert to MERA, 1M", "1000000.jsonl", "python convert('IN','out')"),
]


def command(text, source, ours):
    words = text.replace("IN", source).split()
    if words == ["empty"]:
        return [sys.executable, HERE / "empty_app.py", source]
    if words[0] == "python":
        return [sys.executable, "-c", f"import jsonl_lint; jsonl_lint.{words[1]}"]
    return (
        [Path(sys.executable).with_name("jsonl-lint"), *words] if ours else [sys.executable, HERE / "peers.py", *words]
    )


def megabytes(process):
    """The proportional set size of a process and its workers, so that shared pages count once."""
    try:
        own = int(re.search(r"Pss:\s+(\d+)", Path(f"/proc/{process}/smaps_rollup").read_text())[1]) / 1024
        return own + sum(map(megabytes, Path(f"/proc/{process}/task/{process}/children").read_text().split()))
    except (OSError, TypeError):
        return 0


def measure(arguments, source, watch_memory=False):
    for path in Path().glob("out*"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    if "--fix" in arguments:
        shutil.copy(source, "out.jsonl")
    peak, started = 0, time.perf_counter()
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        while watch_memory and process.poll() is None:
            peak = max(peak, megabytes(process.pid))
            time.sleep(0.01)
        complaint = process.stderr.read().decode()
    if process.returncode not in (0, 1) or "Traceback" in complaint:
        sys.exit(f"{arguments} failed: {complaint}")
    return peak if watch_memory else time.perf_counter() - started


def timed(source, ours, peer, runs):
    """Median seconds of each, run in turn, and our peak memory from a run of its own."""
    subprocess.run([sys.executable, HERE / "inputs.py", source], check=True)
    commands = [command(ours, source, True), *([command(peer, source, False)] if peer else [])]
    started = time.perf_counter()
    memory = measure(commands[0], source, watch_memory=True)
    runs *= 7 if peer and time.perf_counter() - started < 0.5 else 1
    times = [[measure(each, source) for each in commands] for _ in range(runs)]
    return [median(column) for column in zip(*times, strict=True)], memory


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
            times, memory = zip(*(timed(f"{text}-{source}", ours, peer, options.runs) for text in TEXTS), strict=True)
            ratios = [round(own / other, 2) for own, other in times]
            shown = " | ".join(f"{ratio:.2f}" if ratio <= target else f"**{ratio:.2f}**" for ratio in ratios)
            seconds = [own for own, _ in times]
            print(
                f"| {work} | {shown} | {target} | {min(seconds):.2f}–{max(seconds):.2f} | {max(memory):.0f} |",
                flush=True,
            )
    print("\n| Work | Seconds | MB |\n|---|--:|--:|")
    for work, source, ours in OTHER_WORK:
        if re.search(options.pattern, f"other {work}"):
            (own,), memory = timed(f"ru-{source}", ours, None, 1)
            print(f"| {work} | {own:.2f} | {memory:.0f} |", flush=True)


if __name__ == "__main__":
    main()

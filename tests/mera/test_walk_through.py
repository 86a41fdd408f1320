"""The two pages on making a MERA set, followed step by step."""

import re
import shlex
import shutil

import openpyxl
import pytest
from hub_consumers import consumer
from support import ROOT, SAMPLES, document, editing, read, run, write


def steps(page):
    return [shlex.split(line) for line in re.findall(r"(?m)^ +((?:jsonl-lint|lm_eval) .*)$", read(ROOT / page))]


def review():
    book = openpyxl.load_workbook("review.xlsx")
    sheet = book.active
    sheet["E2"] = "Сколько их станет?"
    sheet.delete_rows(4)
    sheet.append([None, *(cell.value for cell in sheet[2][1:])])
    sheet.cell(sheet.max_row, 4).value = "На причале есть 82 ящика. Завтра привезут ещё 10."
    book.save("review.xlsx")


def fill_in():
    with editing("ruQuiz/raw_dataset_meta.json") as metadata:
        metadata["metrics"] = {"Exact match": {"en": "default", "ru": "default"}}
    for name, text in (("dataset_meta", "Sums"), ("readme_en", "200 sums"), ("readme_ru", "200 задач")):
        write(f"ruQuiz/raw_{name}.json", read(f"ruQuiz/raw_{name}.json").replace("TODO", text))


def follow(run_harness):
    shutil.copytree(SAMPLES, "samples")
    for program, *words in steps("docs/mera.md"):
        if words[:2] == ["convert", "review.xlsx"]:
            review()
        if words[0] == "docs":
            fill_in()
        run(*words, code=0) if program == "jsonl-lint" else run_harness(words)


def test_both_pages_lead_to_a_folder_that_passes():
    assert steps("docs/mera.md") == steps("docs/mera.ru.md")
    follow(lambda words: None)
    assert document("ruQuiz/Арифметика/test.json")["data"][0]["inputs"]["question"] == "Сколько их станет?"


@pytest.mark.consumers
def test_the_harness_runs_the_task():
    def run_harness(words):
        arguments = ["lm_eval", *words, "--seed", "0,0,None,0", "--output_path", "results"]
        assert consumer(
            f"import glob, json, sys, lm_eval.__main__\nsys.argv = {arguments!r}\nlm_eval.__main__.cli_evaluate()\n"
            "sizes = json.load(open(glob.glob('results/*/*.json')[0]))['n-samples']\n"
            "print(json.dumps([size['effective'] for size in sizes.values()]))"
        ) == [100, 100]

    follow(run_harness)

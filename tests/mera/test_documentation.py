"""Building dataset_meta.json and the READMEs."""

import shutil
from pathlib import Path

import pytest
from support import ROOT, document, editing, read, run, sample_folder, write

from jsonl_lint import JobError, build_docs

META = "Sums/raw_dataset_meta.json"
BUILT = ["dataset_meta.json", "README.md", "README_ru.md"]


@pytest.fixture(autouse=True)
def folder():
    sample_folder()


def nothing_built():
    return not any(Path("Sums", name).exists() for name in BUILT)


def test_computed_values():
    with editing("Sums/test.json") as test:
        test["data"][0]["meta"]["image"] = {"synt_source": "painter"}
        test["data"][1]["meta"]["audio"] = {"synt_source": ["bard", "painter"]}
    assert build_docs("Sums").written == BUILT
    built = document("Sums/dataset_meta.json")
    assert (built["dataset_size"], built["synt_source_models"]) == (100, ["bard", "painter"])
    assert "default" not in read("Sums/dataset_meta.json")


def test_what_meras_script_fails_on():
    with editing(META) as metadata:
        metadata["prompts"][0] = "```python\n{question}\n```"
        metadata["data_example"] |= {"instruction": 0, "meta": {"id": 1, "book": {"page": 1.5}}}
        metadata["data_field_descriptions"]["meta"] = {
            "id": {"en": "Id", "ru": "№"},
            "book": {"page": {"en": "Page", "ru": "С"}},
        }
        metadata["metrics"]["Exact match"]["en"] = "My own words."
    with editing("Sums/raw_readme_en.json") as readme:
        readme["Contributors"] = [" Team A", "Team B "]
    assert build_docs("Sums").ok
    text = read("Sums/README.md")
    assert "\n````\n```python\n{question}\n```\n````\n" in text
    assert "    - `id` [int] — Id;\n    - `book`:\n        - `page` [float] — Page\n" in text
    assert "Contributors: Team A, Team B" in text and "My own words." in text


def test_hand_edits_stay_until_forced():
    build_docs("Sums")
    edited = read(write("Sums/README_ru.md", read("Sums/README_ru.md") + "Правка.\n"))
    Path("Sums/README.md").unlink()
    done = run("docs", "Sums", code=1)
    assert "-Правка." in done.out and "--force" in done.out
    assert read("Sums/README_ru.md") == edited and not Path("Sums/README.md").exists()
    assert not build_docs("Sums", check=True, force=True).ok
    assert build_docs("Sums", force=True).written == BUILT[1:]


def test_without_questions_the_size_is_kept_or_asked_for():
    build_docs("Sums")
    Path("Sums/test.json").unlink()
    Path("Sums/shots.json").unlink()
    kept = build_docs("Sums", check=True)
    assert kept.ok and "kept" in kept.notes[0]
    with editing("Sums/dataset_meta.json") as built:
        built["dataset_size"] = "100"
    assert build_docs("Sums", check=True).ok
    with editing("Sums/dataset_meta.json") as built:
        built["dataset_size"] = "len(DATA)"
    with pytest.raises(JobError, match="gives no number as dataset_size"):
        build_docs("Sums")
    Path("Sums/dataset_meta.json").unlink()
    with pytest.raises(JobError, match="and no dataset_meta"):
        build_docs("Sums")


@pytest.mark.parametrize(("name", "content"), [("raw_readme_ru.json", "{}"), ("test.json", '{"data": [{"a": 1}, {')])
def test_an_error_builds_nothing(name, content):
    write(f"Sums/{name}", content)
    assert build_docs("Sums").report.errors and nothing_built()


@pytest.mark.parametrize(
    "slot", ["{open('ran', 'w')}", "{meta.__class__}", "{meta['license']:>99}", "{meta['none']}", "{"]
)
def test_a_template_is_never_evaluated(slot):
    shutil.copytree(ROOT / "rules/templates", "docs/templates")
    write("docs/templates/README_ru_template.md", f'f"""{slot}"""')
    with pytest.raises(JobError, match="README_ru_template"):
        build_docs("Sums")
    assert nothing_built() and not Path("ran").exists()


def test_a_template_with_a_human_baseline():
    shutil.copytree(ROOT / "rules/templates", "mine")
    write("mine/README_template.md", 'f"""{{x}}{computed["human_benchmark"]}"""')
    with editing(META) as metadata:
        metadata["human_benchmark"] = {"Exact match": 0.987}
    with editing("Sums/raw_readme_en.json") as readme:
        readme["Human baseline"] = "How it was measured."
    build_docs("Sums", templates="mine")
    assert read("Sums/README.md") == "{x}\n\n\n### Human baseline\n\nHow it was measured.\n\n- Exact match – 0.99"
    assert list(document("Sums/dataset_meta.json"))[-1] == "human_benchmark"


def test_a_test_question_never_reaches_the_readme():
    with editing(META) as metadata:
        metadata["data_example"]["inputs"] = document("Sums/test.json")["data"][5]["inputs"]
    assert list(build_docs("Sums").report.by_rule) == ["example-in-test"] and nothing_built()

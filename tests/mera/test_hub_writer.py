"""The Hugging Face Hub layout. Nothing here uses the network."""

import json
from pathlib import Path

import pyarrow.parquet as parquet
import pytest
from hub_consumers import PIXEL, consumer
from support import AWS_KEY, SAMPLES, document, question, read, records, sample_folder, write

from jsonl_lint import JobError, check, convert


def rows(path="hub/data/test.parquet"):
    return parquet.read_table(path).to_pylist()


def lone(questions, access="public", **options):
    write("Set/test.json", {"access": access, "data": questions})
    return convert("Set", "hub", to="hub", **options)


def pictured_domains():
    write("Set/samples/a.ppm", PIXEL)
    write(
        "Set/raw_dataset_meta.json",
        {"dataset_name": 'A: "b"\n---', "license": "[CC BY 4.0](x)", "description": "<b>|x</b>"},
    )
    for domain in ("no", "Живая [природа]"):
        item = question(instruction="<image> {q}", inputs={"q": domain, "image": "samples/a.ppm", "tags": ["a"]})
        write(f"Set/{domain}/test.json", {"access": "public", "data": [item]})
    return convert("Set", "hub", to="hub")


def test_there_and_back():
    summary = convert(sample_folder(), "hub", to="hub")
    assert summary.next_command.split(" && ") == [
        "hf repos create ORG/NAME --repo-type dataset --private",
        "hf upload ORG/NAME hub . --repo-type dataset --private",
    ]
    assert str(parquet.read_schema("hub/data/test.parquet").field("meta").type["id"].type) == "int32"
    convert("Sums", "direct.jsonl")
    convert("hub/data/test.parquet", "back.jsonl")
    assert read("back.jsonl") == read("direct.jsonl")
    convert("hub/data/test.parquet", "Again", shots_from="hub/data/shots.parquet", access="public")
    assert all(document(f"Again/{name}") == document(f"Sums/{name}") for name in ("test.json", "shots.json"))


@pytest.mark.parametrize("outputs", ["hidden", ["hidden"], {"hidden": 1}])
@pytest.mark.parametrize("access", ["private", None])
def test_no_byte_of_a_private_answer_is_written(outputs, access):
    questions = [question(outputs=outputs, meta={"id": 1, "proof": "hidden", "tests": "t"}, note="hidden")]
    write("Set/raw_dataset_meta.json", {"data_example": {"outputs": "hidden"}})
    with pytest.raises(JobError, match="proof"):
        lone(questions, access, keep="tests")
    assert not Path("hub").exists()
    with pytest.raises(JobError, match="note"):
        lone(questions, access, keep="tests", drop="proof")
    lone(questions, access, keep="tests", drop=["proof", "note"])
    assert rows() == [
        {"instruction": "Ask: {q}", "inputs": {"q": "Q1"}, "outputs": "", "meta": {"id": 1, "tests": "t"}}
    ]
    assert not any(b"hidden" in path.read_bytes() for path in Path("hub").rglob("*.*"))


def test_a_shot_that_would_give_an_answer_away_blocks():
    write("Set/shots.json", {"data": [question(meta={"id": 2})]})
    assert not lone([question()], "private", skip_invalid=True).ok and not Path("hub").exists()


def test_uneven_questions():
    write(
        "Set/test.json",
        json.dumps(
            {"access": "public", "data": [question(inputs={"q": 1.5}), question(2, meta={"id": 2, "x": 1})]}
        ).replace("1.5", "1.50"),
    )
    convert("Set", "hub", to="hub")
    assert [(row["inputs"], row["meta"]) for row in rows()] == [
        ({"q": "1.50"}, {"id": 1, "x": None}),
        ({"q": "Q2"}, {"id": 2, "x": 1}),
    ]
    with pytest.raises(JobError, match=r"meta\.x"):
        lone([question(meta={"id": 1, "x": "a"}), question(2, meta={"id": 2, "x": 1})], force=True)


def test_media_and_domains_come_back():
    pictured_domains()
    assert rows("hub/no/test.parquet")[0]["inputs"]["image"] == {"bytes": PIXEL, "path": "samples/a.ppm"}
    assert "license: cc-by-4.0" in read("hub/README.md") and "<b>" not in read("hub/README.md")
    convert("hub/no/test.parquet", "Again")
    assert Path("Again", document("Again/test.json")["data"][0]["inputs"]["image"]).read_bytes() == PIXEL
    assert check("Again").ok


def test_a_table_goes_straight_to_the_hub():
    assert convert(SAMPLES / "quiz.csv", "hub", to="hub", access="public", shots=1).ok
    assert (len(rows()), len(rows("hub/data/shots.parquet"))) == (3, 1)


def test_a_strangers_file_is_never_uploaded():
    lone([question()])
    write("hub/.notes/answers.txt", "x")
    with pytest.raises(JobError, match=r"answers\.txt"):
        lone([question()], force=True)


@pytest.mark.consumers
def test_datasets_opens_domains_and_decodes_media():
    pictured_domains()
    assert consumer(
        "import datasets, json\n"
        "names = datasets.get_dataset_config_names('hub')\n"
        "tests = [datasets.load_dataset('hub', name)['test'][0]['inputs'] for name in [None, *names]]\n"
        "print(json.dumps([[inputs['q'], inputs['image'].getpixel((0, 0))] for inputs in tests]))"
    ) == [["no", [255, 0, 0]], ["no", [255, 0, 0]], ["Живая [природа]", [255, 0, 0]]]


def test_other_ways_for_an_answer_to_leak():
    write("Set/raw_dataset_meta.json", {"license": "MERA_private"})
    questions = [question(inputs={"q": "Q1", "answer": "hidden"}, outputs="hidden")]
    with pytest.raises(JobError, match='"answer"'):
        lone(questions, "public")
    lone(questions, "public", drop="answer")
    assert "hidden" not in str(rows())
    write("Set/shots.json", {"data": [question(2, inputs={"q": "Q1 ", "hint": ""})]})
    assert "shot-in-test" in lone([question()], force=True).report.by_rule


def test_withheld_objects_convert_back():
    write("Set/shots.json", {"data": [question(2, outputs={"a": 1})]})
    lone([question(outputs={"a": 2})], "private")
    assert convert("hub/data/test.parquet", "back.jsonl").ok and records("back.jsonl") == [{"prompt": "Ask: Q1"}]


def test_the_card_masks_a_secret():
    write("Set/raw_dataset_meta.json", {"description": f"Fetched with {AWS_KEY}"})
    assert "secret" in lone([question()]).notes[0]
    assert "Fetched with AKIA" in read("hub/README.md") and AWS_KEY not in read("hub/README.md")


def test_values_that_parquet_cannot_keep_are_named():
    assert lone([question(meta={"id": 1, "tags": {}})]).changes == ["null and {} in meta were stored as absent values"]

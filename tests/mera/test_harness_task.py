"""The task for lm-evaluation-harness, and prompts with shots. Nothing here uses the network."""

from pathlib import Path

import pytest
from hub_consumers import PIXEL, consumer
from support import SAMPLES, document, editing, question, read, records, sample_folder, write

from jsonl_lint import JobError, convert

DOMAINS = ("default", "no", "Живая [природа], #1")


def divided():
    write("Set/raw_dataset_meta.json", {"dataset_name": 'A: "b"\n---\n!x', "prompts": ["{{Ask}}: {q}", "{q}\nSay: "]})
    for index, domain in enumerate(DOMAINS):
        asked = [
            question(
                number, instruction=number % 2, inputs={"q": f"{{{{ {domain} }}}} {number}"}, outputs=[f"[{number}]"]
            )
            for number in range(5 * index + 1, 5 * index + 6)
        ]
        write(f"Set/{domain}/test.json", {"access": "public", "data": asked[:2]})
        write(f"Set/{domain}/shots.json", {"data": asked[2:]})
    return "Set"


def undivided():
    sample_folder()
    with editing("Sums/test.json") as test:
        test["data"][0]["inputs"]["question"] = ' {"a": 1} \\boxed{}\n🙂 '
        test["data"][1]["inputs"]["question"] = 2.5
        test["data"][2]["outputs"] = "lol"
    return "Sums"


def test_a_task_for_each_domain_and_a_group():
    summary = convert(divided(), "task", to="harness", hub_path="org/Set")
    assert sorted(path.name for path in Path("task").iterdir()) == [
        *("a_b_x.yaml", "a_b_x_default-domain.yaml", "a_b_x_no.yaml", "a_b_x_живая-природа-1.yaml", "utils.py")
    ]
    assert {'dataset_path: "org/Set"', 'dataset_name: "no"'} <= set(read("task/a_b_x_no.yaml").splitlines())
    assert summary.next_command == "lm_eval --include_path task --tasks a_b_x --model dummy"
    assert read("task/utils.py") == read(SAMPLES.parent / "src/jsonl_lint/mera/harness/functions.py")


def test_without_shots_none_are_drawn_from_the_test():
    write("Set/test.json", {"access": "private", "data": [question()]})
    notes = " ".join(convert("Set", "task", to="harness").notes)
    assert "num_fewshot: 0" in read("task/set.yaml") and "fewshot_split" not in read("task/set.yaml")
    assert "MERA-evaluation/Set" in notes and "private test" in notes


@pytest.mark.parametrize(
    ("source", "hub_path", "message"),
    [("Sums", "./hbu", "neither"), ("Sums", "Sums", "has no data/test"), (SAMPLES / "qa.jsonl", None, "is not one")],
)
def test_a_task_that_could_not_run_is_not_written(source, hub_path, message):
    sample_folder()
    with pytest.raises(JobError, match=message):
        convert(source, "task", to="harness", hub_path=hub_path)
    assert not Path("task").exists()


def test_few_shot_takes_the_first_shots_of_the_domain():
    convert(divided(), "out.jsonl", few_shot=2)
    assert records("out.jsonl")[2]["prompt"] == "{Ask}: {{ no }} 8 [8]\n\n{{ no }} 9\nSay:  [9]\n\n{Ask}: {{ no }} 6"
    convert("Set", "hub", to="hub")
    convert("hub/no/test.parquet", "table.jsonl", few_shot=2)
    assert records("table.jsonl") == records("out.jsonl")[2:4]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"few_shot": 4}, "more than the 3 shots"), ({"few_shot": 1, "subset": "all"}, "that very shot")],
)
def test_few_shot_refusals(options, message):
    with pytest.raises(JobError, match=message):
        convert(divided(), "out.jsonl", **options)


def test_few_shot_needs_solved_shots():
    with editing(f"{divided()}/no/shots.json") as shots:
        shots["data"][1]["outputs"] = ""
    with pytest.raises(JobError, match='shot 2 of the domain "no"'):
        convert("Set", "out.jsonl", few_shot=2)
    with pytest.raises(JobError, match="MERA questions"):
        convert(SAMPLES / "qa.jsonl", "out.jsonl", few_shot=1)


def run_task(name, shots):
    """The dummy model answers "lol" to everything."""
    return consumer(
        "import json, lm_eval, lm_eval.models.dummy, lm_eval.tasks\n"
        "tasks = lm_eval.tasks.TaskManager(include_path='task', include_defaults=False)\n"
        "model = lm_eval.models.dummy.DummyLM()\n"
        "model.MULTIMODAL = True\n"
        f"run = lm_eval.simple_evaluate(model, tasks=[{name!r}], num_fewshot={shots}, task_manager=tasks,\n"
        "    torch_random_seed=None, bootstrap_iters=0)\n"
        "samples = sorted(sum(run['samples'].values(), []), key=lambda sample: sample['doc']['meta']['id'])\n"
        "asked = [[sample['arguments'][0][0], sample['target']] for sample in samples]\n"
        "sent = [len(more['visual']) for sample in samples for more in sample['arguments'][0][2:]]\n"
        f"print(json.dumps([asked, run['results'][{name!r}]['exact_match,none'], sent]))"
    )


@pytest.mark.consumers
@pytest.mark.parametrize("shots", [0, 2])
@pytest.mark.parametrize(("folder", "name", "score"), [(undivided, "sums", 0.01), (divided, "a_b_x", 0)])
def test_the_harness_builds_the_same_prompts(folder, name, score, shots):
    convert(source := folder(), "hub", to="hub")
    convert(source, "task", to="harness", hub_path="hub")
    convert(source, "expected.jsonl", few_shot=shots)
    expected = [[record["prompt"], record["referenceResponse"]] for record in records("expected.jsonl")]
    assert run_task(name, shots) == [expected, score, []]


@pytest.mark.consumers
def test_the_harness_sends_pictures_and_draws_no_shot_from_the_test():
    write("Set/samples/a.ppm", PIXEL)
    asked = [
        question(n, instruction="<image_1> {q}", inputs={"q": f"Q{n}", "image_1": "samples/a.ppm"}) for n in (1, 2)
    ]
    write("Set/test.json", {"access": "private", "data": asked})
    convert("Set", "hub", to="hub")
    convert("Set", "task", to="harness", hub_path="hub")
    assert run_task("set", 1) == [[["<image> Q1", ""], ["<image> Q2", ""]], 0, [1, 1]]


@pytest.mark.consumers
def test_datasets_opens_a_domain_named_default():
    convert(divided(), "hub", to="hub")
    first = [document(f"Set/{domain}/test.json")["data"][0]["meta"]["id"] for domain in DOMAINS]
    assert consumer(
        "import datasets, json\n"
        "names = datasets.get_dataset_config_names('hub')\n"
        "print(json.dumps({name: datasets.load_dataset('hub', name)['test'][0]['meta']['id'] for name in names}))"
    ) == dict(zip(("default-domain", "no", "Живая-природа-1"), first, strict=True))

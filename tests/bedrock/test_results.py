"""A job's results as a source: their scores, two runs side by side, and what they convert to."""

import json
from pathlib import Path

import openpyxl
import pytest
from support import AWS_KEY, editing, records, run, sample_folder, sums, write

from jsonl_lint import JobError, check, convert, stats, upload

DATASET = "models/m/taskTypes/General/datasets"


def scores(**results):
    return [
        {"metricName": f"Builtin.{name}", "result": result, "evaluatorDetails": [{"explanation": f"Judged {result}."}]}
        for name, result in results.items()
    ]


def result(question, model="m", **results):
    responses = [{"response": f"On {question['prompt']}", "modelIdentifier": model}]
    return {
        "automatedEvaluationResult": {"scores": scores(**results)},
        "inputRecord": question | {"modelResponses": responses},
        "modelResponses": responses,
    }


def results(name, values, metric="Correctness", questions=None, model="m"):
    pairs = zip(questions or sums(len(values)), values, strict=True)
    return write(name, [result(question, model, **{metric: value}) for question, value in pairs])


def test_means_leave_out_what_is_unscored():
    metric = stats(results("r.jsonl", [1, 0, "0.5", None, 0.5, None])).metrics["Builtin.Correctness"]
    assert (metric.mean, metric.scored, metric.unscored) == (0.5, 4, 2)
    assert metric.categories == {"Red": 1, "Green": 0.25, "Blue": 0.5}


def test_the_worst_follow_each_metrics_direction():
    first, second, third = sums(3)
    rows = [result(first, Correctness=1, Refusal=0), result(second, Correctness=0.5, Refusal=0)]
    worst = stats(write("r.jsonl", [*rows, result(third, Correctness=1, Refusal=1)])).worst
    assert [(item.prompt, item.scores) for item in worst] == [
        (third["prompt"], {"Builtin.Refusal": 1}),
        (second["prompt"], {"Builtin.Correctness": 0.5}),
    ]


def test_custom_scales_and_ratings():
    rows = [
        result(question, Depth=depth, Tone=tone)
        for question, depth, tone in zip(sums(2), (5, 2), ("Good", "Poor"), strict=True)
    ]
    found = stats(write("r.jsonl", rows))
    assert found.worst[0].scores == {"Builtin.Depth": 2} and found.metrics["Builtin.Tone"].mean is None
    assert "1 Good and 1 Poor" in run("stats", "r.jsonl", code=0).out


def test_a_rag_job_counts_each_scored_turn():
    def turn(text, *given):
        output = {"text": "So.", "knowledgeBaseIdentifier": "KB", "retrievedPassages": {"retrievalResults": []}}
        return {
            "inputRecord": {"prompt": {"content": [{"text": text}]}},
            "output": output,
            "results": scores(**dict(given)),
        }

    chats = [
        [turn("A?"), turn("B?", ("Helpfulness", 1))],
        [turn("C?", ("Helpfulness", 0)), turn("D?", ("Helpfulness", 0.5))],
    ]
    found = stats(write("r.jsonl", [{"conversationTurns": turns} for turns in chats]))
    metric = found.metrics["Builtin.Helpfulness"]
    assert (metric.mean, metric.scored, metric.unscored, found.worst[0].prompt) == (0.5, 3, 0, "C?")
    assert convert("r.jsonl", "hard.jsonl", where="helpfulness<1").ok
    assert records("hard.jsonl") == [{"conversationTurns": [turn["inputRecord"] for turn in chats[1]]}]


def test_the_files_of_one_job_are_merged_by_record():
    results(f"run/job/id/{DATASET}/qa/a_output.jsonl", [1, 0, 1], "Accuracy")
    results(f"run/job/id/{DATASET}/qa/b_output.jsonl", [0.9, 0.2, 0], "Toxicity", sums(3)[::-1])
    results(f"run/job/id/{DATASET}/second/c_output.jsonl", [1], "Accuracy")
    found = stats("run")
    assert (found.records, found.metrics["Builtin.Accuracy"].mean) == (4, 0.75)
    assert found.worst[0].scores == {"Builtin.Accuracy": 0, "Builtin.Toxicity": 0.2}
    convert("run", "toxic.jsonl", where=["Accuracy=1", "Toxicity>0.5"])
    assert records("toxic.jsonl") == sums(3)[2:]


def test_the_jobs_of_a_split_dataset_count_as_one():
    results(f"run/part-1/id/{DATASET}/qa/a_output.jsonl", [1, 1])
    results(f"run/part-2/id/{DATASET}/qa/a_output.jsonl", [0, 0], questions=sums(4)[2:])
    found = stats("run")
    assert found.metrics["Builtin.Correctness"].mean == 0.5 and "2 jobs" in found.notes[0]


@pytest.mark.parametrize("folder", ["run/{}/id/" + DATASET + "/qa/a_output.jsonl", "run/{}_output.jsonl"])
@pytest.mark.parametrize("second", [{}, {"model": "other", "questions": sums(4)[2:]}])
def test_several_runs_are_never_averaged(folder, second):
    results(folder.format("monday"), [1, 1])
    results(folder.format("tuesday"), [0, 0], **second)
    with pytest.raises(JobError, match=r"(?s)several runs.*monday.*tuesday"):
        stats("run")


def test_a_result_of_the_wrong_type_is_an_error_at_its_place():
    found = stats(results("r.jsonl", [1, [0]]))
    assert (found.records, found.invalid) == (1, 1)
    (error,) = convert("r.jsonl", "out.jsonl").report
    assert (error.line, error.path) == (2, "/automatedEvaluationResult/scores/0/result")


def test_a_human_jobs_results_are_named():
    with pytest.raises(JobError, match="human job"):
        stats(write("r.jsonl", [{"inputRecord": {"prompt": {"text": "One?"}}, "humanAnswers": []}]))


def test_check_points_to_stats():
    (error,) = check(results("r.jsonl", [1]))
    assert error.hint.endswith("jsonl-lint stats r.jsonl")


def test_where_takes_scores_and_fields():
    results("r.jsonl", [0, 0, 1, 0.5, None, 1, None])
    assert convert("r.jsonl", "hard.jsonl", where=["Builtin.Correctness<1", "category=Red"]).ok
    assert records("hard.jsonl") == [sums(1)[0], sums(4)[3]]
    with pytest.raises(JobError, match="Correctness"):
        convert("r.jsonl", "other.jsonl", where="Corectness<1")


def test_a_workbook_of_results():
    convert(results("r.jsonl", [1, 0.5, None]), "review.xlsx")
    header, *rows = openpyxl.load_workbook("review.xlsx").active.values
    assert header[3:] == ("response: m", "Correctness", "Correctness: explanation")
    assert [row[4] for row in rows] == [1, 0.5, None] and rows[1][5] == "Judged 0.5."
    convert("review.xlsx", "back.jsonl", where="Correctness<1")
    assert records("back.jsonl") == [records("r.jsonl")[1]["inputRecord"]]


def test_a_report_keeps_text_as_text():
    write("r.jsonl", [result({"prompt": f"[red]\x1b[2J {AWS_KEY}"}, Correctness=0)])
    for form in ("table", "json"):
        shown = run("stats", "r.jsonl", "--format", form, code=0).out
        assert "[red]" in shown and "\x1b" not in shown and AWS_KEY not in shown


def test_a_report_of_many_metrics_fits_the_terminal():
    names = ["ProfessionalStyleAndTone", "Harmfulness", "Correctness", "Coherence", "Refusal"]
    questions = [{"prompt": f"Q{n}?", "category": f"A long name for the category {n}"} for n in range(20)]
    write("r.jsonl", [result(question, **dict.fromkeys(names, n / 20 or None)) for n, question in enumerate(questions)])
    for arguments in (["r.jsonl"], ["r.jsonl", "r.jsonl"]):
        shown = run("stats", *arguments, code=0).out
        assert max(map(len, shown.splitlines())) <= 80 and all(name in shown for name in names)


def test_two_runs_are_paired_by_prompt():
    old = results("old.jsonl", [1, 0, 0, 1, 1])
    new = results("new.jsonl", [1, None, 0.5, 1, 0], questions=[sums(6)[n] for n in (5, 3, 2, 1, 0)])
    compared = stats(old, new)
    change = compared.metrics["Builtin.Correctness"]
    assert (compared.same, compared.added, compared.removed) == (4, 1, 1)
    assert (change.old, change.new, change.rose, change.fell) == (pytest.approx(1 / 3), 0.5, 2, 1)
    assert [(item.prompt, item.before) for item in compared.worsened] == [("Add 0 to 7.", {"Builtin.Correctness": 1})]
    assert (
        json.loads(run("stats", old, new, "--format", "json", code=0).out)["metrics"]["Builtin.Correctness"]["rose"]
        == 2
    )


def test_the_order_of_a_repeated_prompt_is_no_change():
    old, new = (
        results(f"{name}.jsonl", values, questions=sums(1) * 2) for name, values in (("a", [0, 1]), ("b", [1, 0]))
    )
    change = stats(old, new).metrics["Builtin.Correctness"]
    assert (change.rose, change.fell, change.same) == (0, 0, 1)


def test_two_datasets():
    old = write("old.csv", "id,question,answer\n1,One?,1\n2,Two?,2\n3,Three?,3\n4,Four?,4\n")
    new = write("new.csv", "id,question,answer\n5,Five?,5\n3,Drei?,3\n2,Two?,II\n1,One?,1\n")
    assert [(item.kind, item.prompt, item.changes) for item in stats(old, new).differences] == [
        ("added", "Five?", {}),
        ("removed", "Four?", {}),
        ("changed", "Drei?", {"prompt": ("Three?", "Drei?")}),
        ("changed", "Two?", {"reference": ("2", "II")}),
    ]
    assert "1 added, 1 removed, 2 changed" in run("stats", old, new, code=0).out


@pytest.mark.parametrize("form", ["table", "json"])
def test_a_comparison_holds_a_private_set_back(form):
    with editing(f"{sample_folder()}/test.json") as test:
        test["access"], test["data"][0]["outputs"] = "private", "confidential"
    shown = run("stats", write("old.jsonl", sums(1)), "Sums", "--format", form, code=0).out
    assert "held back" in shown and "confidential" not in shown and "Add 0" not in shown


def test_sources_in_s3(s3, bucket):
    results(f"run/job/id/{DATASET}/qa/a_output.jsonl", [1, [0]])
    write("qa.jsonl", sums(1))
    sample_folder()
    for path in filter(Path.is_file, Path().rglob("*")):
        s3.upload_file(str(path), bucket, path.as_posix())
    address = f"s3://{bucket}"
    assert stats(f"{address}/run").metrics["Builtin.Correctness"].mean == 1
    assert convert(f"{address}/run/", "out.jsonl").report.diagnostics[0].file.startswith(f"{address}/run/job/id/")
    assert convert(f"{address}/qa.jsonl", "judge.jsonl", joins={"m": f"{address}/run/"}, skip_invalid=True).ok
    assert stats("Sums", f"{address}/Sums/test.json").same == 100
    assert convert(f"{address}/Sums", "shots.jsonl", subset="shots").records_out == 3
    assert upload(f"{address}/qa.jsonl", f"{address}/copy/", task="qa").address == f"{address}/copy/qa.jsonl"
    assert stats(f"{address}/copy/").records == 1
    for absent, said in (("nothing/", "holds nothing"), ("no.jsonl", "no such object")):
        with pytest.raises(JobError, match=said):
            stats(f"{address}/{absent}")


@pytest.mark.parametrize("keep", ["modelResponses", "output"])
def test_a_rag_jobs_output_can_be_kept(keep):
    output = {"text": "So.", "knowledgeBaseIdentifier": "KB", "retrievedPassages": {"retrievalResults": []}}
    turn = {"inputRecord": {"prompt": {"content": [{"text": "Why?"}]}}, "output": output, "results": scores(Depth=1)}
    assert convert(write("r.jsonl", [{"conversationTurns": [turn]}]), "out.jsonl", keep=keep).ok
    assert records("out.jsonl")[0]["conversationTurns"][0]["output"] == output


def test_two_runs_own_up_to_what_is_unscored():
    change = stats(results("a.jsonl", [1, 1, 1]), results("b.jsonl", [1, None, None])).metrics["Builtin.Correctness"]
    assert (change.same, change.unscored_old, change.unscored_new) == (1, 0, 2)
    assert "only 1 prompt, with 2 unscored in the new run" in run("stats", "a.jsonl", "b.jsonl", code=0).out


def test_two_runs_compare_ratings():
    compared = stats(results("a.jsonl", ["Good", "Poor", "Good"]), results("b.jsonl", ["Poor", "Good", "Good"]))
    ratings = compared.ratings["Builtin.Correctness"]
    assert (ratings.old, ratings.new, ratings.changed) == ({"Good": 2, "Poor": 1}, {"Good": 2, "Poor": 1}, 2)
    assert "rated otherwise on 2 of 3 prompts" in run("stats", "a.jsonl", "b.jsonl", code=0).out


def test_a_category_says_how_many_were_scored():
    assert "1 of 2 scored" in run("stats", results("r.jsonl", [1, 0, 1, None, 0, 1]), code=0).out


def test_long_categories_are_told_apart():
    names = [f"Customer support / Returns and exchanges / {region}" for region in ("EU", "US")]
    questions = [question | {"category": name} for question, name in zip(sums(2), names, strict=True)]
    for source in (results("r.jsonl", [1, 2], metric="Depth", questions=questions), write("qa.jsonl", questions)):
        shown = run("stats", source, code=0, env={"COLUMNS": "80"}).out
        assert all(f"\n  {name}\n" in shown for name in names)


def test_a_workbook_says_that_its_scores_are_not_counted():
    convert(results("r.jsonl", [1, 0]), "scores.xlsx")
    assert 'does not count "Correctness"' in stats("scores.xlsx").notes[0]

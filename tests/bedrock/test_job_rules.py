"""Shapes, jobs, tasks and metrics."""

import pytest
from support import SAMPLES, check, found, rules, sums, write

import jsonl_lint
from jsonl_lint import JobError


def answered(*models_per_record):
    return [
        {**record, "modelResponses": [{"response": f"{model}: {n}", "modelIdentifier": model} for model in models]}
        for n, (record, models) in enumerate(zip(sums(9), models_per_record, strict=False))
    ]


def turn(text="Is it open?", **fields):
    return {"prompt": {"content": [{"text": text}]}, **fields}


def talk(*turns):
    return {"conversationTurns": list(turns)}


def retrieved(base="kb"):
    return {"knowledgeBaseIdentifier": base, "retrievedResults": {"retrievalResults": [{"content": {"text": "Yes."}}]}}


@pytest.mark.parametrize("task", ["qa", "summarization", "generation", "classification"])
def test_task_samples(task):
    assert jsonl_lint.check(SAMPLES / f"{task}.jsonl", task=task).diagnostics == []


@pytest.mark.parametrize("job", ["judge", "human", "retrieve", "retrieve-generate"])
def test_job_samples_are_recognised(job):
    report = jsonl_lint.check(SAMPLES / f"{job}.jsonl")
    assert (report.diagnostics, report.files[0].job, report.files[0].job_inferred) == ([], job, True)


@pytest.mark.parametrize("key", ["Reference Response", "REFERENCE_RESPONSE", "referenceRespones", "refrenceResponse"])
def test_a_misspelled_key_is_one_finding(key):
    (item,) = check([{"prompt": "One?", key: "1"}], task="qa")
    assert (item.rule, item.column, item.fix) == ("misspelled-key", 20, "safe")


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        ({"prompt": "x", "category_id": 1}, [("unknown-key", None)]),
        ({"prompt": "x", "Prompt": "y"}, [("unknown-key", None)]),
        ({"prompt": "x", "answer": "y"}, [("unknown-key", None)]),
        ({"Prompt": ["x"]}, [("misspelled-key", None)]),
        ({"prompt1": "x", "prompt2": "y"}, [("misspelled-key", None)] * 2),
        ({"Prompt": " "}, [("misspelled-key", "safe"), ("empty-prompt", None)]),
        ({"prompt": None}, [("wrong-type", None)]),
        ({"prompt": True}, [("wrong-type", None)]),
    ],
)
def test_shape(record, expected):
    assert [(item.rule, item.fix) for item in check([record])] == expected


def test_a_needed_reference_that_is_null_is_not_removed():
    (item,) = check([{"prompt": "x", "referenceResponse": None}], task="qa")
    assert (item.rule, item.fix) == ("wrong-type", None)


def test_a_grouped_finding_counts_across_chunks():
    (item,) = check([{**record, "note": "x" * 900} for record in sums(1000)])
    assert (item.line, item.message) == (1, 'unknown key "note" (1,000 times)')


def test_broken_records_count_towards_the_limit_and_blank_lines_do_not():
    report = check(["", "{broken", *sums(1000)])
    assert found(report) == [(1, "blank-line"), (2, "invalid-json"), (1002, "too-many-records")]
    assert "1,001 records" in report.diagnostics[-1].message


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ["empty-value"]),
        ({"task": "questionandanswer"}, ["missing-reference"] * 2),
        ({"task": "qa", "job": "human"}, ["empty-value"]),
        ({"task": "generation"}, ["unreferenced-prompts", "empty-value"]),
        ({"task": "generation", "metrics": "builtin.toxicity"}, ["empty-value"]),
        ({"metrics": ["Robustness"]}, ["missing-reference"] * 2),
        ({"metrics": "custom"}, ["missing-reference"]),
        ({"task": "qa", "select": "empty-prompt"}, []),
    ],
)
def test_who_needs_a_reference(options, expected):
    assert rules(check([{"prompt": "A"}, {"prompt": "B", "referenceResponse": ""}], **options)) == expected


@pytest.mark.parametrize(
    ("rows", "job", "expected"),
    [
        ([*sums(3)[1:], *answered("a")], "automatic", [(3, "unknown-key")]),
        ([*answered("a", "a"), sums(3)[2]], "judge", [(3, "response-count")]),
        (answered("a", "ab", "a"), "judge", [(2, "response-count")]),
        (answered("b", "a", "a"), "judge", [(1, "mixed-identifiers")]),
        (answered("ab", "ba", "ac"), "human", [(3, "mixed-identifiers")]),
        (answered("ab", "aa", "ab"), "human", [(2, "mixed-identifiers")]),
        (answered("abc"), "human", [(1, "response-count")]),
        ([*sums(2), talk(turn())], "automatic", [(3, "missing-key"), (3, "unknown-key")]),
        ([talk()], "retrieve-generate", [(1, "empty-prompt")]),
        ([talk({"prompt": {"content": []}})], "retrieve-generate", [(1, "empty-prompt")]),
        ([talk(turn("A", output=retrieved())), talk(turn("B"))], "retrieve", [(2, "response-count")]),
        ([talk(turn(n, output=retrieved(n[0]))) for n in ("a1", "b1", "a2")], "retrieve", [(2, "mixed-identifiers")]),
    ],
)
def test_one_odd_record_does_not_change_the_job(rows, job, expected):
    report = check(rows)
    assert (report.files[0].job, found(report)) == (job, expected)


def test_a_nested_finding_has_its_path():
    (item,) = check([talk(turn(), {"prompt": {"content": [{"Text": "And now?"}]}})])
    assert (item.rule, item.path) == ("misspelled-key", "/conversationTurns/1/prompt/content/0/Text")


@pytest.mark.parametrize(
    ("record", "job", "named"),
    [
        ({"prompt": "x", "inputRecord": {}}, None, "results"),
        (talk({"inputRecord": {}, "output": {}}), None, "results"),
        ({"instruction": 0, "inputs": {}, "outputs": "", "meta": {}}, None, "MERA"),
        ({"Question": "x", "Answer": "y"}, None, "questions and answers"),
        (talk(turn()), "judge", "RAG"),
        (talk(turn(output=retrieved())), "retrieve-generate", "retrieve system"),
        (answered("a")[0], "automatic", "model responses"),
    ],
)
def test_another_format(record, job, named):
    (item,) = check([record] * 3, job=job)
    assert item.rule == "other-format" and named in item.message


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"task": "summarisation"}, "Did you mean summarization"),
        ({"job": "jury"}, "judge"),
        ({"ignore": "blank-lines"}, "Did you mean blank-line"),
        ({"task": "classification", "metrics": "toxicity"}, "Accuracy or Robustness"),
        ({"job": "judge", "metrics": "accuracy"}, "Correctness"),
    ],
)
def test_bad_options(options, advice):
    with pytest.raises(JobError, match=advice):
        check(sums(1), **options)


def test_several_files_in_the_order_given():
    report = jsonl_lint.check([write("b.jsonl", ["{", *sums(1)]), write("a.JSONL", [{}]), "./b.jsonl"])
    assert [item.file for item in report] == ["b.jsonl", "a.JSONL"]
    assert (len(report.files), report.records) == (2, 3)


def test_a_report_that_moved_to_disk_keeps_its_order():
    rows = [{"prompt": f"Q{n // 2}", "category": n} for n in range(12_000)]
    report = check(rows, ignore="too-many-records")
    assert (report.errors, report.warnings) == (12_000, 6_000)
    assert [item.line for item in report] == sorted([*range(1, 12_001), *range(2, 12_001, 2)])

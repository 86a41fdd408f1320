"""Input for batch inference, and the responses that come back."""

import shlex
from pathlib import Path

import pytest
from support import found, records, run, sums, write

from jsonl_lint import JobError, check, convert

QUIZ = "id,question,answer\nq1,One?,1\nq2,Two?,2\n"


def inferred(record_id, prompt, text):
    given = {"recordId": record_id, "modelInput": {"messages": [{"role": "user", "content": [{"text": prompt}]}]}}
    if text is None:
        return given | {"error": {"errorCode": 429, "errorMessage": "Too many requests"}}
    return given | {"modelOutput": {"output": {"message": {"content": [{"text": text}]}}}}


def chatted(custom_id, text):
    return {"custom_id": custom_id, "response": {"body": {"choices": [{"message": {"content": text}}]}}, "error": None}


def ended(record, reason):
    return record | {"modelOutput": record["modelOutput"] | {"stopReason": reason}}


def join(questions, outputs, **options):
    source = write("quiz.csv" if isinstance(questions, str) else "quiz.jsonl", questions)
    return convert(source, "out.jsonl", joins={"m": write("m.jsonl.out", outputs)}, **options)


def responses():
    return [[item["response"] for item in record["modelResponses"]] for record in records("out.jsonl")]


def test_batch_input_has_the_sources_ids_and_no_reference():
    convert(write("quiz.csv", QUIZ), "batch.jsonl", to="batch")
    assert records("batch.jsonl")[1] == {
        "recordId": "q2",
        "modelInput": {"messages": [{"role": "user", "content": [{"text": "Two?"}]}]},
    }


def test_batch_input_refuses_a_repeated_id():
    done = convert(write("quiz.csv", QUIZ.replace("q2", "q1")), "batch.jsonl", to="batch")
    assert found(done.report) == [(3, "unconvertible")] and not Path("batch.jsonl").exists()
    assert convert("quiz.csv", "batch.jsonl", to="batch", drop="id").ok


@pytest.mark.parametrize(
    "output",
    [
        {"output": {"message": {"content": [{"reasoningContent": {"text": "Hm"}}, {"text": "A"}, {"text": "B"}]}}},
        {"content": [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": "AB"}]},
        {"results": [{"outputText": "AB"}]},
        {"generation": "AB"},
        {"outputs": [{"text": "AB"}]},
        {"choices": [{"message": {"content": "AB"}}]},
        {"choices": [{"message": {"content": "<reasoning>Hm\n</reasoning>\nAB"}}]},
        {"choices": [{"message": {"content": None, "refusal": "AB"}, "finish_reason": "stop"}]},
        {"output": [{"type": "message", "content": [{"type": "refusal", "refusal": "AB"}]}]},
        {"choices": [{"text": "AB", "stop_reason": "stop"}]},
        {"completion": "AB"},
        {"text": "AB", "finish_reason": "COMPLETE"},
        {"generations": [{"text": "AB"}]},
        {"output": [{"type": "reasoning"}, {"type": "message", "content": [{"text": "AB"}]}]},
    ],
)
def test_each_models_output(output):
    assert join(
        [{"prompt": "One?"}], [{"recordId": "X", "modelInput": {"inputText": "One?"}, "modelOutput": output}]
    ).ok
    assert responses() == [["AB"]]


@pytest.mark.parametrize(
    ("second", "said"),
    [
        ([], "no response for the id"),
        ([inferred("q2", "Two?", None)], "Too many requests"),
        ([inferred("q2", "Three?", "3")], "has another prompt"),
        ([inferred("q9", "Two?", "2")], 'has the id "q9"'),
        ([inferred("q2", "Two?", "2"), inferred("q2", "Two?", "II")], "several responses"),
        ([inferred("q2", "Two?", "2") | {"modelOutput": {"content": [{"type": "tool_use"}]}}], "holds no text"),
        ([{"custom_id": "q2", "response": {"body": {"error": {"message": "No such model"}}}}], "No such model"),
    ],
)
def test_a_question_without_one_sure_response(second, said):
    outputs = [inferred("q1", "One?", "1"), *second]
    (error,) = join(QUIZ, outputs).report
    assert (error.rule, error.line) == ("missing-response", 3) and said in error.message
    assert not Path("out.jsonl").exists()
    assert join(QUIZ, outputs, skip_invalid=True).skipped == 1 and responses() == [["1"]]


def test_a_second_attempt_replaces_a_failure():
    assert join(QUIZ, [inferred("q1", "One?", None), inferred("q2", "Two?", "2"), inferred("q1", "One?", "1")]).ok
    assert responses() == [["1"], ["2"]]


def test_numbers_only_choose_among_responses_to_the_same_prompt():
    outputs = [inferred("3", "Same?", "third"), inferred("1", "Same?", "first"), inferred("9", "Moved?", "moved")]
    assert join([{"prompt": "Same?"}, {"prompt": "Moved?"}, {"prompt": "Same?"}], outputs).ok
    assert responses() == [["first"], ["moved"], ["third"]]


def test_a_number_alone_is_a_position_and_pairs_nothing():
    assert {error.rule for error in join(sums(2), [chatted("1", "a"), chatted("2", "b")]).report} == {
        "missing-response"
    }


def test_one_response_is_not_shared_by_two_questions_with_one_id():
    assert found(join(QUIZ.replace("q2", "q1"), [chatted("q1", "1")]).report) == [(3, "missing-response")]


def test_ids_in_a_bedrock_file():
    assert join([{"id": 7, "prompt": "One?"}], [chatted("7", "1")]).ok
    assert records("out.jsonl")[0]["id"] == 7 and responses() == [["1"]]


def test_responses_left_over_are_counted():
    done = join(sums(5), [inferred("x", record["prompt"], f"R{n}") for n, record in enumerate(sums(6))], sample=2)
    assert any("4 responses left over" in note for note in done.notes)


def test_a_table_and_a_judge_file_can_be_joined():
    write("quiz.csv", QUIZ)
    convert("quiz.csv", "a.jsonl", joins={"a": write("a.csv", "id,response\nq2,Deux\nq1,Un\n")})
    done = convert("a.jsonl", "out.jsonl", joins={"b": "a.jsonl"})
    assert done.report.files[0].job == "human" and responses() == [["Un", "Un"], ["Deux", "Deux"]]
    assert check("out.jsonl").ok


def test_a_batch_jobs_whole_folder():
    write("job/id/a.jsonl.out", [inferred("q1", "One?", "1")])
    write("job/id/b.jsonl.out", [inferred("q2", "Two?", "2")])
    write("job/id/manifest.json.out", {"totalRecordCount": 2})
    assert convert(write("quiz.csv", QUIZ), "out.jsonl", joins="m=job").ok and responses() == [["1"], ["2"]]


def test_a_damaged_line_is_named_in_the_joined_file():
    outputs = [inferred("q1", "One?", "1"), '{"recordId": "q2", "modelIn']
    with pytest.raises(JobError, match=r"m\.jsonl\.out:2: "):
        join(QUIZ, outputs)
    assert join(QUIZ, outputs, skip_invalid=True).records_out == 1


def test_a_joined_file_is_never_overwritten():
    write("m.jsonl", [chatted("q1", "1"), chatted("q2", "2")])
    with pytest.raises(JobError, match="never overwritten"):
        convert(write("quiz.csv", QUIZ), "m.jsonl", joins="m=m.jsonl", force=True)


def test_the_input_of_a_batch_is_not_its_output():
    convert(write("quiz.csv", QUIZ), "batch.jsonl", to="batch")
    with pytest.raises(JobError, match="holds no responses"):
        convert("quiz.csv", "out.jsonl", joins="m=batch.jsonl")


@pytest.mark.parametrize("output", [inferred("q1", "One?", "1"), inferred("q1", "One?", None), chatted("q1", "1")])
def test_check_gives_the_join_command(output):
    (error,) = check(write("m.jsonl.out", [output]))
    assert error.rule == "other-format" and "--join MODEL=m.jsonl.out" in error.hint
    assert "--join" in run("convert", "m.jsonl.out", "out.jsonl", code=1).out


@pytest.mark.parametrize(
    "options",
    [{"job": "automatic", "responses": "m=answer"}, {"responses": "m"}, {"job": "retrieve", "joins": "m=quiz.csv"}],
)
def test_responses_that_have_no_place(options):
    with pytest.raises(JobError, match="--"):
        convert(write("quiz.csv", QUIZ), "out.jsonl", **options)


def test_the_task_general_means_a_judge():
    assert check(write("in.jsonl", sums(2)), task="General").files[0].job == "judge"
    with pytest.raises(JobError, match="judge and RAG"):
        check("in.jsonl", task="general", job="automatic")


@pytest.mark.parametrize(
    ("output", "said"),
    [
        ({"output": {"message": {"content": [{"text": "Blocked."}]}}, "stopReason": "guardrail_intervened"}, "filter"),
        ({"generation": "Blocked.", "amazon-bedrock-guardrailAction": "INTERVENED"}, "filter"),
        ({"results": [{"outputText": "Sorry.", "completionReason": "CONTENT_FILTERED"}]}, "filter"),
        ({"choices": [{"message": {"content": "So"}, "finish_reason": "content_filter"}]}, "filter"),
        ({"content": [{"text": "Let me look."}], "stop_reason": "tool_use"}, "call a tool"),
        ({"output": [{"content": [{"text": "Let me look."}]}, {"type": "function_call"}]}, "call a tool"),
        ({"choices": [{"message": {"content": "<reasoning>Hm"}, "finish_reason": "length"}]}, "token limit"),
        ({"candidates": [{"parts": "AB"}]}, 'unknown shape, with "candidates"'),
        ({"output": "AB"}, 'unknown shape, with "output"'),
    ],
)
def test_an_output_that_is_no_answer(output, said):
    (error,) = join(QUIZ, [inferred("q1", "One?", "1"), {"recordId": "q2", "modelOutput": output}]).report
    assert error.rule == "missing-response" and said in error.message and "inference failed" not in error.message


@pytest.mark.parametrize("questions", [[{"id": "1", "prompt": "What is 1 plus 1"}], [{"prompt": "What is 1 plus 1"}]])
@pytest.mark.parametrize(
    ("template", "agrees"),
    [
        ("<|start_header_id|>user<|end_header_id|>\n\n{}<|eot_id|>", True),
        ("<s>[INST] {} [/INST]", True),
        ("\n\nHuman: {}\n\nAssistant:", True),
        ("User: {}\nBot:", True),
        ("Be brief.\n{}\n\nShow no working.", True),
        ("{}2", False),
        ("[INST] {}.5 [/INST]", False),
        ("Human: {} plus 1\n\nAssistant:", False),
        ("Do not say {}", False),
        ("{}\nC: none of these", False),
    ],
)
def test_a_prompt_agrees_if_it_holds_the_question_whole(questions, template, agrees):
    assert join(questions, [inferred("1", template.format("What is 1 plus 1"), "2")]).ok == agrees


def test_another_prompt_is_shown_where_it_differs():
    start = "Think of all that you know about the sums of small numbers. What is 1 plus "
    done = join([{"id": "a", "prompt": f"{start}1?"}], [inferred("a", f"<s>[INST] {start}12? [/INST]", "13")])
    assert any("What is 1 plus 12?" in finding.message for finding in done.report)


def test_a_prefilled_turn_begins_the_response():
    output = inferred("q1", "One?", " 1}")
    output["modelInput"]["messages"].append({"role": "assistant", "content": '{"n":'})
    assert "prefilled" in join([{"prompt": "One?"}], [output]).changes[0] and responses() == [['{"n": 1}']]


def test_reasoning_that_the_template_opened():
    assert join([{"prompt": "One?"}], [inferred("1", "<|User|>One?<|Assistant|><think>\n", "Hm</think>\n1")]).ok
    assert responses() == [["1"]]


def test_what_failed_or_was_cut_off_is_asked_again():
    quiz = QUIZ + "q3,Three?,3\nq4,Four?,4\n"
    first = [inferred("q1", "One?", "1"), ended(inferred("q2", "Two?", "It is"), "max_tokens")]
    first.append(inferred("q3", "Three?", None))
    assert any("1 response cut off" in note for note in join(quiz, first, skip_invalid=True).notes)
    again = convert("quiz.csv", "again.jsonl", to="batch", joins="m=m.jsonl.out", max_tokens=900)
    assert [record["recordId"] for record in records("again.jsonl")] == ["q2", "q3", "q4"] and again.records_out == 3
    assert records("again.jsonl")[0]["modelInput"]["inferenceConfig"] == {"maxTokens": 900}
    second = [inferred("q2", "Two?", "2"), inferred("q3", "Three?", "3"), inferred("q4", "Four?", "4")]
    assert not any("cut off" in note for note in join(quiz, first + second, force=True).notes)
    assert responses() == [["1"], ["2"], ["3"], ["4"]]
    with pytest.raises(JobError, match="for every question"):
        convert("quiz.csv", "third.jsonl", to="batch", joins="m=m.jsonl.out")


def test_asking_again_would_not_mend_two_responses():
    write("m.jsonl.out", [inferred("q1", "One?", "1"), inferred("q1", "One?", "I")])
    done = convert(write("quiz.csv", QUIZ), "again.jsonl", to="batch", joins="m=m.jsonl.out")
    assert found(done.report) == [(2, "missing-response")]


def test_the_next_command_joins_the_same_sample():
    options = {"sample": 3, "seed": 5, "where": "category!=Red", "max_tokens": 50, "force": True}
    done = convert(write("qa.jsonl", sums(30)), "batch.jsonl", to="batch", **options)
    write("batch.jsonl.out", [record | {"modelOutput": {"generation": "So."}} for record in records("batch.jsonl")])
    run(*shlex.split(done.next_command)[1:], code=0)
    assert len(records("batch-answered.jsonl")) == 3 and "--force" not in done.next_command
    assert all("--sample 3" in error.hint for error in convert("qa.jsonl", "o.jsonl", joins="m=batch.jsonl.out").report)


def test_the_summary_names_the_field_that_was_joined():
    done = convert(write("quiz.csv", QUIZ), "a.jsonl", joins={"a": write("a.csv", "id,response\nq2,Deux\nq1,Un\n")})
    assert ("response in a.csv", "modelResponses") in done.mapping

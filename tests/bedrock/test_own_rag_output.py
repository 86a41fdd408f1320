"""A RAG system's answers and passages, as a job's conversations."""

import pytest
from support import found, records, write

from jsonl_lint import JobError, check, convert

RAGAS = {"user_input": "When?", "response": "At nine.", "retrieved_contexts": ["Opens at 9."], "reference": "Nine."}
DEEPEVAL = {
    "input": "When?",
    "actual_output": "At nine.",
    "retrieval_context": ["Opens at 9."],
    "expected_output": "Nine.",
}
PASSAGES = {"retrievalResults": [{"content": {"text": "Opens at 9."}}]}
ASKED = {"prompt": {"content": [{"text": "When?"}]}, "referenceResponses": [{"content": [{"text": "Nine."}]}]}


def turns(record, **options):
    assert convert(write("in.jsonl", [record]), "out.jsonl", **options).ok
    assert check("out.jsonl", job=options["job"]).diagnostics == []
    return records("out.jsonl")[0]["conversationTurns"]


@pytest.mark.parametrize(("record", "field"), [(RAGAS, "response"), (DEEPEVAL, "actual_output")])
def test_retrieve_and_generate(record, field):
    output = {"text": "At nine.", "knowledgeBaseIdentifier": "shop", "retrievedPassages": PASSAGES}
    assert turns(record, job="retrieve-generate", responses={"shop": field}) == [ASKED | {"output": output}]


def test_retrieve_needs_no_field():
    output = {"knowledgeBaseIdentifier": "shop", "retrievedResults": PASSAGES}
    assert turns(RAGAS, job="retrieve", responses="shop") == [ASKED | {"output": output}]


def test_without_a_system_only_the_questions_are_written():
    contexts = {"referenceContexts": [{"content": [{"text": "Hours: 9 to 5."}]}]}
    assert turns(RAGAS | {"reference_contexts": ["Hours: 9 to 5."]}, job="retrieve") == [ASKED | contexts]


def test_a_chats_earlier_replies_are_references():
    chat = [
        {"role": role, "content": text} for role, text in (("user", "Open?"), ("assistant", "Yes."), ("user", "When?"))
    ]
    first, last = turns({"input": chat, "ideal": "Nine."}, job="retrieve-generate")
    assert first["referenceResponses"] == [{"content": [{"text": "Yes."}]}] and last == ASKED


@pytest.mark.parametrize("absent", ["response", "retrieved_contexts"])
def test_a_failed_call_is_an_error(absent):
    write("in.jsonl", [RAGAS, RAGAS | {"user_input": "Where?", absent: None}])
    report = convert("in.jsonl", "out.jsonl", job="retrieve-generate", responses="shop=response").report
    assert found(report) == [(2, "missing-response")]


def test_finding_no_passage_is_a_result():
    write("in.jsonl", [RAGAS, RAGAS | {"user_input": "Where?", "retrieved_contexts": []}])
    assert convert("in.jsonl", "out.jsonl", job="retrieve", responses="shop").ok
    assert records("out.jsonl")[1]["conversationTurns"][0]["output"]["retrievedResults"] == {"retrievalResults": []}


@pytest.mark.parametrize(
    ("record", "responses", "said"),
    [
        (RAGAS, "shop", "shop=FIELD"),
        (RAGAS, ["a=response", "b=response"], "one system"),
        ({"question": "When?", "got": "At nine."}, "shop=got", "retrieved=FIELD"),
    ],
)
def test_what_an_output_needs(record, responses, said):
    with pytest.raises(JobError, match=said):
        convert(write("in.jsonl", [record]), "out.jsonl", job="retrieve-generate", responses=responses)


@pytest.mark.parametrize(
    ("responses", "dropped"), [("shop", {"response": 1}), (None, {"response": 1, "retrieved_contexts": 1})]
)
def test_only_what_is_left_out_counts_as_dropped(responses, dropped):
    assert convert(write("in.jsonl", [RAGAS]), "out.jsonl", job="retrieve", responses=responses).dropped == dropped

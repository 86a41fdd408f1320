"""Every field gets a role, from its name and its values together."""

import pytest
from support import document, records, rules, run, write

from jsonl_lint import JobError, convert
from jsonl_lint.layouts.vocabulary import meaning_of

STORY = "Ann picked two pears on Monday."
LISTED = "Which?\nA. x\nB. y\nC. z"


def pairs(content, name="in.jsonl", **options):
    summary = convert(write(name, content), "out.jsonl", force=True, **options)
    assert summary.ok, summary.report.diagnostics
    return [(record["prompt"], record.get("referenceResponse")) for record in records("out.jsonl")]


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        ("question", "userQuestion, Текст вопроса, PREGUNTA, qtext, input_question"),
        ("truth", "Best Answer, groundTruth, Правильный ответ, respuesta_correcta, correct_option"),
        ("pointer", "answer_idx, Номер правильного ответа, answerKey"),
        ("options", "answer_choices, Варианты ответа, Opciones"),
        ("response", "actual_output, model_answer, Ответ модели, gpt4_response"),
        ("note", "question_type, Тип вопроса, answer_start, source_file"),
        ("solution", "Explicación, chain_of_thought, hallucinated_answer"),
    ],
)
def test_names(kind, names):
    assert {name: meaning_of(name).kind for name in names.split(", ")} == dict.fromkeys(names.split(", "), kind)


@pytest.mark.parametrize(
    ("record", "prompt", "answer"),
    [
        (
            {"question": "Who?", "passage": STORY, "answer": "Ann", "rationale": "It says so."},
            f"{STORY}\n\nWho?",
            "Ann",
        ),
        ({"input": "pears", "instruction": "Translate.", "output": "peras"}, "Translate.\n\npears", "peras"),
        ({"instruction": "Name a fruit.", "input": "", "output": "Pear"}, "Name a fruit.", "Pear"),
        ({"question": "Who?", "answer": "Bob", "ground_truth": "Ann"}, "Who?", "Ann"),
        ({"question": "Who?", "options": None, "answer": "Ann"}, "Who?", "Ann"),
        (
            {"question": "Is {x} a {set}?", "context": "Let {x} be {}.", "answer": True},
            "Let {x} be {}.\n\nIs {x} a {set}?",
            "true",
        ),
        ({"question": "Who?", "relevant_docs": ["doc_47", "doc_48"], "answer": "Ann"}, "Who?", "Ann"),
        ({"question": "Roots?", "answer": [1, 2]}, "Roots?", "[1, 2]"),
        ({"input": STORY, "expected_output": {"fruit": "pear", "day": 1}}, STORY, '{"fruit": "pear", "day": 1}'),
        ({"用户的问题": "谁?", "期望的回复": "安", "备注": "无"}, "谁?", "安"),
        ({"turns": [{"content": "Who?"}], "reference": "Ann"}, "Who?", "Ann"),
        ({"history": [{"user": "Who?", "bot": "Ann"}]}, "Who?", "Ann"),
        ({"instruction": "Name a fruit.", "target": ""}, "Name a fruit.", None),
        ({"question": "Who?", "annotations": [{"answers": ["Ann"], "count": 2}]}, "Who?", "Ann"),
        (
            {"prompt": "Who?", "messages": [{"role": "user", "content": "Who?"}, {"role": "ai", "content": "Ann"}]},
            "Who?",
            "Ann",
        ),
        ({"input": "Who?", "actual_output": "Bob"}, "Who?", None),
        ({"user": "Who?", "assistant": "Ann"}, "Who?", "Ann"),
        ({"question": "Who?", "answer": "Ann", "evidence": STORY}, "Who?", "Ann"),
        (
            {"title": "On pears", "source": [STORY, STORY], "target": "Pears."},
            f"On pears\n\n{STORY}\n\n{STORY}",
            "Pears.",
        ),
        ({"question": "Who?", "expected_topics": ["fruit", "days"], "should_answer": True}, "Who?", None),
        ({"question": "¿Quién?", "translation": "Who?"}, "¿Quién?", None),
        ({"question": "How many?", "expected_any": ["2"]}, "How many?", "2"),
        ({"text": STORY, "label": "fruit", "label1": "days", "label2": "names"}, STORY, "fruit"),
        ({"message": STORY, "expected_category": "fruit"}, STORY, "fruit"),
        ({"question": "Who?", "context": f'["{STORY}"]', "document": '["a.pdf"]'}, f"{STORY}\n\nWho?", None),
        ({"question": "Who?", "answers": [[0, "Ann"]]}, "Who?", "Ann"),
        ({"question": "Who?", "expected_page": 4}, "Who?", None),
        ({"system": "Billing", "question": "Who?", "answer": "Ann"}, "Who?", "Ann"),
        ({"instruction": "Name a fruit.", "orig_instruction": STORY, "output": "Pear"}, "Name a fruit.", "Pear"),
        (
            {"prompt": f"{STORY} Who?", "gold": "Ann", "description": "Asks for a name, plainly."},
            f"{STORY} Who?",
            "Ann",
        ),
        ({"question": "Who?", "expected_doc": "Fruit notes", "answer": "Ann"}, "Who?", "Ann"),
        ({"question": [[{"role": "user", "content": "Who?"}]], "expected_source": "a-b"}, "Who?", None),
        ({"text": STORY, "label": "fruit"}, STORY, "fruit"),
        ({"article": STORY, "summary": "Pears."}, STORY, "Pears."),
        ({"source": STORY, "target": "Peras."}, STORY, "Peras."),
        (
            {"premise": STORY, "hypothesis": "She has none.", "label": "no"},
            f"premise: {STORY}\n\nhypothesis: She has none.",
            "no",
        ),
        (
            {"question": "Who?", "contexts": [{"id": 4, "title": "Ann", "text": STORY}], "answer": "Ann"},
            f"Ann\n{STORY}\n\nWho?",
            "Ann",
        ),
        ({"question": "Sum?", "table": [["a", "b"], [1, 2]], "answer": 3}, "a | b\n1 | 2\n\nSum?", "3"),
        ({"question": "Who?", "answers": [{"text": "Ann", "answer_start": 0}]}, "Who?", "Ann"),
        ({"inputs": {"question": "Who?"}, "outputs": {"answer": "Ann"}}, "Who?", "Ann"),
        ({"question": "All names?", "query": "SELECT name FROM people"}, "All names?", "SELECT name FROM people"),
        (
            {"instruction": STORY, "input": "Who?", "output": "Ann", "text": f"{STORY} Who? Ann"},
            f"{STORY}\n\nWho?",
            "Ann",
        ),
        ({"conversations": [{"from": "human", "value": "Who?"}, {"from": "gpt", "value": "Ann"}]}, "Who?", "Ann"),
    ],
)
def test_roles(record, prompt, answer):
    assert pairs([record]) == [(prompt, answer)]


@pytest.mark.parametrize(
    "fields",
    [
        {"options": ["x", "y", "z"], "answer": "z"},
        {"options": ["x", "y", "z"], "answer": "(c)"},
        {"options": ["x", "y", "z"], "answer": "C. z"},
        {"options": ["x", "y", "z"], "answer": "z", "answer_index": 2},
        {"options": ["(A)x", "(B)y", "(C)z"], "label": "C"},
        {"options": "a ) x , b ) y , c ) z", "correct": "c"},
        {"options": "x; y; z", "answer": 3},
        {"options": "['x' 'y' 'z']", "answer": "C"},
        {"answers": ["x", "y", "z"], "label": 3},
        {"answers": [{"text": "x"}, {"text": "y", "correct": False}, {"text": "z", "correct": True}]},
        {"target_scores": {"x": 0, "y": 0, "z": 1}},
        {"output_1": "x", "output_2": "y", "output_3": "z", "label": 3},
        {"opa": "x", "opb": "y", "opc": "z", "answer": "C"},
        {"answerA": "x", "answerB": "y", "answerC": "z", "label": "3"},
        {"Option 1": "x", "Option 2": "y", "Option 3": "z", "answer": "Option 3"},
    ],
)
def test_forms_of_options(fields):
    assert pairs([{"question": "Which?", **fields}]) == [(LISTED, "C")]


def test_both_halves_of_a_pair_reach_the_prompt():
    rows = [
        {"sent1": f"{STORY} {n}", "sent2": "Then she", "endings": ["ate.", "left."], "label": n % 2} for n in range(4)
    ]
    assert pairs(rows)[0] == (f"{STORY} 0\n\nThen she\nA. ate.\nB. left.", "A")


def test_a_sheets_own_letters_stay():
    assert pairs("Вопрос;А;Б;В;Ответ\nДа?;x;y;z;В\n", "in.csv") == [("Да?\nА. x\nБ. y\nВ. z", "В")]


def test_options_that_the_question_shows_are_not_listed_twice():
    assert pairs([{"question": LISTED, "options": ["x", "y", "z"], "answer": "y"}]) == [(LISTED, "B")]


@pytest.mark.parametrize("answer", [["A", "C"], [0, 2], "A, C", [1, 0, 1]])
def test_several_letters_are_one_answer(answer):
    assert pairs([{"question": "Which?", "options": ["x", "y", "z"], "answer": answer}]) == [(LISTED, "A, C")]


@pytest.mark.parametrize(
    ("shown", "answer"),
    [("A: {option_a} B: {option_b}", "B"), ("0) {option_a} 1) {option_b}", "1"), ("{option_a} or {option_b}", "y")],
)
def test_an_answer_follows_the_templates_labels(shown, answer):
    assert (
        pairs([{"question": "Which?", "options": ["x", "y"], "answer": 2}], template=f"{{question}} {shown}")[0][1]
        == answer
    )


def test_numbers_that_are_the_options_own_values():
    rows = [{"question": f"Twice {n}?", "options": ["2", "14", "16"], "answer": 2 * n} for n in (1, 7)]
    assert [answer for _, answer in pairs(rows)] == ["A", "B"]
    rows = [{"question": f"Is it {n}?", "options": ["1", "0"], "answer": n} for n in (0, 1)]
    with pytest.raises(JobError, match="--answer-numbers"):
        pairs(rows)
    assert [answer for _, answer in pairs(rows, answer_numbers="values")] == ["B", "A"]


def test_shuffling_depends_on_the_seed_and_the_record_alone():
    rows = [
        {"question": f"Tree {n}?", "correct_answer": "oak", "incorrect_answers": ["rose", "moss"]} for n in range(20)
    ]
    first = pairs(rows)
    assert all(f"{answer}. oak" in prompt for prompt, answer in first)
    assert first[5:] == pairs(rows[5:]) != pairs(rows[5:], seed=1)


@pytest.mark.parametrize(
    ("usual", "late", "last"),
    [
        ({"A": "x", "B": "y", "answer": "B"}, {"C": "z", "answer": "C"}, (LISTED, "C")),
        ({"answer": "a"}, {"choices": ["x", "y", "z"], "answer": "C"}, (LISTED, "C")),
        ({}, {"answer": "1"}, ("Which?", "1")),
        ({"passage": None, "answer": "1"}, {"passage": STORY}, (f"{STORY}\n\nWhich?", "1")),
    ],
)
def test_a_field_that_appears_late_gets_its_role(usual, late, last):
    rows = [*({"question": f"Q{number}", **usual} for number in range(1100)), {"question": "Which?", **usual, **late}]
    assert pairs(rows, ignore="too-many-records")[-1] == last


def test_a_table_with_no_header():
    table = "Which of these is a metal?,Wood,Iron,B\nWhich of these is a gas?,Neon,Salt,A\n"
    assert pairs(table, "in.csv")[0] == ("Which of these is a metal?\nA. Wood\nB. Iron", "B")


def test_paths_in_a_map_and_a_template():
    rows = [{"turns": ["Hello.", "Who?"], "doc": {"title": "Ann"}, "got": [{"text": "a"}, {"text": "b"}]}]
    options = {"template": "{doc.title}: {turns.-1}", "map": "referenceResponse=got.*.text", "answers": "join"}
    assert pairs(rows, **options) == [("Ann: Who?", "a<OR>b")]


def test_roles_become_meras_inputs():
    rows = [{"id": "s1", "system": "Be brief.", "story": STORY, "question": "Who?", "answer": "Ann", "author": "Bo"}]
    convert(write("in.jsonl", rows), "Set")
    (question,) = document("Set/test.json")["data"]
    assert question["inputs"] == {"instruction": "Be brief.", "context": STORY, "question": "Who?"}
    assert question["meta"]["author"] == "Bo"


def test_a_field_that_a_template_names_is_not_asked_about():
    rows = [{"zq": STORY, "passage": "It rained.", "question": "Who?", "answer": "Ann"}]
    assert convert(write("in.jsonl", rows), "Set", prompts=write("p.json", '["{zq} {passage} {question}"]')).ok
    assert document("Set/test.json")["data"][0]["inputs"] == {"zq": STORY, "passage": "It rained.", "question": "Who?"}


def test_a_picture_cannot_go_into_a_text_prompt():
    source = write("in.jsonl", [{"image": "cat.png", "question": "What is it?", "answer": "A cat"}])
    assert rules(convert(source, "out.jsonl").report) == ["unconvertible"]


def test_the_summary_shows_roles_and_a_finished_record():
    source = write("in.jsonl", [{"story": STORY, "question": "Who?", "answer": "Ann"}])
    lines = [line.split() for line in run("convert", source, "out.jsonl", code=0).out.splitlines()]
    assert lines[1][1::2] == ["story", "prompt"] and lines[1][-1] == "(context)"
    assert lines[-4:] == [["Prompt", *STORY.split()], [], ["Who?"], ["Answer", "Ann"]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("in.csv", "input,actual_output,retrieval_context\nWho?,Ann,p1 is.|p2 is.\n"),
        ("in.jsonl", [{"user_input": "Who?", "actual_output": "Ann", "retrieved_contexts": ["p1", "p2"]}]),
    ],
)
def test_retrieved_passages_stay_apart(name, content):
    assert convert(write(name, content), "out.jsonl", job="retrieve-generate", responses="kb=actual_output").ok
    found = records("out.jsonl")[0]["conversationTurns"][0]["output"]["retrievedPassages"]["retrievalResults"]
    assert [passage["content"]["text"][:2] for passage in found] == ["p1", "p2"]


def test_a_judges_scores_are_no_context():
    assert pairs([{"input": "Who?", "expected_output": "Ann", "zq": [{"score": 1, "reason": STORY}]}]) == [
        ("Who?", "Ann")
    ]


def test_a_plain_answer_is_not_joined_as_a_response():
    source = write("in.csv", "id,question,answer\n1,Who?,Ann\n")
    with pytest.raises(JobError, match='rename it to "response"'):
        convert(source, "out.jsonl", joins=f"nova={source}")

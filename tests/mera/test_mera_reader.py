"""MERA questions to Bedrock JSONL."""

import io
import json
from pathlib import Path

import pytest
from support import question, read, records, rules, write

from jsonl_lint import JobError, convert


def lone(*questions, **options):
    return convert(write("test.json", {"access": "public", "data": list(questions)}), "out.jsonl", **options)


@pytest.mark.parametrize(
    ("changes", "options", "record"),
    [
        ({"instruction": " {{{q}}} ", "inputs": {"q": "{x}"}}, {}, {"prompt": " {{x}} "}),
        ({"instruction": "{inputs}!", "inputs": "Old style"}, {}, {"prompt": "Old style!"}),
        ({"instruction": "Pull {image}", "inputs": {"image": "alpine"}}, {}, {"prompt": "Pull alpine"}),
        ({"inputs": {"q": ["a", 1.5, True]}}, {}, {"prompt": "Ask: ['a', 1.5, True]"}),
        ({"outputs": [42]}, {}, {"referenceResponse": "42"}),
        ({"outputs": 42}, {}, {"referenceResponse": "42"}),
        ({"outputs": ["a", "b"]}, {"answers": "first"}, {"referenceResponse": "a"}),
        ({"outputs": ["a", "b"]}, {"answers": "join"}, {"referenceResponse": "a<OR>b"}),
        ({"meta": {"category": "A", "categories": {"x": "B"}}}, {}, {"category": "A"}),
        ({"meta": {"id": "not checked", "categories": {"x": "B"}}}, {}, {"category": "B"}),
        ({"meta": {"categories": {"x": "B", "y": "C"}}}, {}, {}),
        ({"inputs": {"q": "Q1", "hint": "h"}}, {"keep": ["hint", "id"]}, {"hint": "h", "id": 1}),
    ],
)
def test_what_a_question_becomes(changes, options, record):
    assert lone(question(**changes), **options).ok
    assert records("out.jsonl") == [{"prompt": "Ask: Q1", "referenceResponse": "A1", **record}]


@pytest.mark.parametrize(
    ("changes", "rule", "path"),
    [
        *(
            ({"instruction": template}, "invalid-template", "/data/1/instruction")
            for template in (
                "{q.real}",
                "{q[0]}",
                "{q!r}",
                "{q:>999999999}",
                "{0}",
                "{}",
                '{"a": 1}',
                "{q)",
                "{q}}",
                "0",
            )
        ),
        ({"inputs": {"q": None}}, "missing-input", "/data/1/inputs"),
        ({"inputs": {"q": "x", "audio_2": "a.wav"}}, "unconvertible", "/data/1/inputs/audio_2"),
        ({"outputs": {"a": 1}}, "unconvertible", "/data/1/outputs"),
        ({"outputs": ["a", "b"]}, "unconvertible", "/data/1/outputs"),
        ({"instruction": "{q}" * 9000, "inputs": {"q": "x" * 9000}}, "unconvertible", "/data/1/inputs"),
        ({"instruction": "{q}", "inputs": {"q": " "}}, "empty-prompt", "/data/1/inputs"),
        ({"outputs": ""}, "missing-reference", "/data/1"),
        ({"instruction": True}, "wrong-type", "/data/1/instruction"),
    ],
)
def test_errors_lie_in_the_source(changes, rule, path):
    rows = question(1), question(2, **changes), question(3)
    (item,) = lone(*rows, task="qa").report
    assert (item.rule, item.file, item.path) == (rule, "test.json", path)
    assert not Path("out.jsonl").exists()
    summary = lone(*rows, task="qa", skip_invalid=True)
    assert (summary.skipped, [record["prompt"] for record in records("out.jsonl")]) == (1, ["Ask: Q1", "Ask: Q3"])


def test_domains_in_order_of_name():
    write("Set/raw_dataset_meta.json", {"prompts": ["{q}?", "unused {"], "metrics": {"pass@1": {}}})
    for number, name in enumerate(["zoo", "art"]):
        write(f"Set/{name}/test.json", {"access": "private", "data": [question(number, instruction=0)]})
    write("Set/art/shots.json", {"data": [question(2, instruction=0)]})
    summary = convert("Set", "out.jsonl", subset="all")
    assert [(row["prompt"], row["category"]) for row in records("out.jsonl")] == [
        ("Q1?", "art"),
        ("Q2?", "art"),
        ("Q0?", "zoo"),
    ]
    assert summary.dropped == {"id": 3}
    assert all(word in " ".join(summary.notes) for word in ("private", "running code"))
    convert("Set/zoo/test.json", "zoo.jsonl")
    assert records("zoo.jsonl") == records("out.jsonl")[2:]


def test_a_listed_template_is_reported_once_where_it_is_written():
    write("raw_dataset_meta.json", {"prompts": ["{q}", "{q} \\boxed{}"]})
    report = lone(
        *(question(n, instruction=n % 2) for n in range(6)), question(instruction=2), skip_invalid=True
    ).report
    assert [(item.file, item.path) for item in report] == [
        ("raw_dataset_meta.json", "/prompts/1"),
        ("test.json", "/data/6/instruction"),
    ]
    assert not Path("out.jsonl").exists()


def test_broken_metadata_blocks_only_the_questions_that_need_it():
    write("raw_dataset_meta.json", '{"prompts": [oops]}')
    assert lone(question()).ok
    with pytest.raises(JobError, match=r"raw_dataset_meta\.json:1:14"):
        lone(question(instruction=0), force=True)


@pytest.mark.parametrize("indent", [None, 0, 4, "\t"])
@pytest.mark.parametrize("access_first", [True, False])
def test_any_layout_of_a_large_file(indent, access_first):
    tricky = {"id": 1, "steps": [{"instruction": "a"}, {"instruction": "b"}]}
    rows = [question(n, inputs={"q": f"{n} }}, {{ ] Ы" * 9}, meta=tricky) for n in range(3000)]
    rows[2500]["outputs"] = {"marker": 1}
    whole = {"access": "private", "data": rows} if access_first else {"data": rows, "access": "private"}
    text = json.dumps(whole, indent=indent, ensure_ascii=False)
    summary = convert(write("test.json", text), "out.jsonl", skip_invalid=True, ignore="too-many-records")
    (item,) = summary.report
    assert text.split("\n")[item.line - 1][item.column - 1 :].startswith("{")
    assert (item.path, summary.records_out) == ("/data/2500/outputs", 2999)
    assert records("out.jsonl")[-1]["referenceResponse"] == "A2999" and "private" in summary.notes[0]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:-40], "cut off"),
        (lambda text: text[: text.rindex("]")], "cut off"),
        (lambda text: text.replace("},\n        {", "}\n        {"), "comma is missing"),
        (lambda text: text.replace("}\n    ]", "},\n    ]"), "comma follows"),
        (lambda text: text.replace('"A1"', '"A1", "outputs": "B"'), "repeated"),
        (lambda text: text[:-1] + ', "data": []}', "repeated"),
        (lambda text: text + "junk", "text follows"),
    ],
)
def test_a_damaged_question_file(damage, cause):
    text = json.dumps({"access": "public", "data": [question(1), question(2)]}, indent=4)
    summary = convert(write("test.json", damage(text)), "out.jsonl")
    (item,) = summary.report
    assert cause in item.message and not summary.ok


def test_bare_records_and_streams():
    output = io.BytesIO()
    assert convert(io.BytesIO(json.dumps([question()]).encode()), output).ok
    assert output.getvalue() == b'{"prompt":"Ask: Q1","referenceResponse":"A1"}\n'


def test_too_many_records_cannot_be_skipped():
    summary = lone(*map(question, range(1001)), skip_invalid=True)
    assert (summary.ok, rules(summary.report)) == (False, ["too-many-records"])


def test_keep_needs_a_real_field():
    with pytest.raises(JobError, match='can name "id"'):
        lone(question(), keep="ID")
    assert not Path("out.jsonl").exists()


def test_the_source_is_not_overwritten_under_another_name():
    before = read(write("in.jsonl", [question()]))
    with pytest.raises(JobError, match="never overwritten"):
        convert("in.jsonl", Path("in.jsonl").absolute(), force=True)
    assert read("in.jsonl") == before


def test_a_text_fills_the_only_placeholder():
    lone(question(instruction="{text}, {text}?", inputs="Well"))
    assert records("out.jsonl")[0]["prompt"] == "Well, Well?"


def test_a_published_table_takes_its_category_and_answer_from_meta():
    write("Set/test.json", {"access": "public", "data": [question(meta={"id": 1, "domain": "law", "gold": 5})]})
    convert("Set", "hub", to="hub")
    named = {"category": "meta.domain", "referenceResponse": "gold"}
    summary = convert("hub/data/test.parquet", "out.jsonl", map=named)
    assert records("out.jsonl") == [{"prompt": "Ask: Q1", "referenceResponse": "5", "category": "law"}]
    assert summary.dropped == {"id": 1}
    assert convert("hub/data/test.parquet", "Again", domains="meta.domain").ok and Path("Again/law/test.json").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"map": {"category": "meta.topic"}}, 'There is "meta.id"'),
        ({"map": {"inputs.q": "meta.id"}}, "does not apply"),
        ({"template": "{q}"}, "each question has its template"),
    ],
)
def test_options_that_mera_questions_cannot_take(options, message):
    with pytest.raises(JobError, match=message):
        lone(question(), **options)

"""CSV and TSV as people save them."""

import gzip

import pytest
from support import records, rules, write
from table_support import answers, converted

from jsonl_lint import JobError, check, convert

ROWS = [
    {"prompt": "Где Пермь?", "referenceResponse": "На Каме", "category": "Города"},
    {"prompt": 'Say "a, b; c"\n twice ', "referenceResponse": "007"},
]


CSV = 'prompt,referenceResponse,category\nГде Пермь?,На Каме,Города\n"Say ""a, b; c""\n twice ",007,\n'


HEADER, BODY = CSV.split("\n", 1)


def separated(separator):
    return CSV.replace(", ", "\0").replace(",", separator).replace("\0", ", ")


SAVED = {
    "semicolons": separated(";"),
    "pipes": separated("|"),
    "sep-line": "\ufeffsep=;\r\n" + separated(";"),
    "utf-16-tabs": separated("\t").encode("utf-16"),
    "cr": CSV.replace("\n", "\r").replace("\r twice", "\n twice"),
    "titles": 'Question;;\n"Round 1, 2, 3, 4";;\n\n' + separated(";"),
    "spanish": " PREGUNTA ,respuesta,Categoría\n" + BODY,
    "typo": "prompt,refrenceResponse,catagory\n" + BODY,
    "spaces": CSV.replace(",На Каме,", ", На Каме ,"),
    "empty-rows-and-columns": "\n,,,\n" + CSV.replace("category\n", "category,,\n , ,\n").rstrip(),
    "fenced": f"```csv\n{CSV}```\n",
    "header-again": CSV.replace("Города\n", f"Города\n{HEADER}\n"),
}


@pytest.mark.parametrize("form", SAVED)
def test_csv_as_people_save_it(form):
    assert converted(write("in.CSV", SAVED[form])) == ROWS


def test_unknown_columns_under_a_title_with_a_comma():
    with pytest.raises(JobError, match=r"\nPoser .*\nFoo "):
        convert(write("in.csv", "Quiz, round one;\nPoser;Foo\nOne?;1\nTwo?;2\n"), "out.jsonl")


def test_gzip():
    assert converted(write("in.csv.gz", gzip.compress(CSV.encode()))) == ROWS
    bomb = write("bomb.jsonl.gz", gzip.compress(b"\n" * (40 << 20)))
    assert rules(check(bomb)) == ["limit-exceeded"]


def test_one_column_keeps_its_commas():
    assert converted(write("in.csv", "Prompt\nOne, two; three\n")) == [{"prompt": "One, two; three"}]


def test_an_encoding_is_asked_for():
    (item,) = check(write("in.csv", CSV.encode("cp1251")))
    assert (item.rule, item.line) == ("invalid-encoding", 2) and "--encoding" in item.hint
    assert converted("in.csv", encoding="windows-1251") == ROWS


def test_the_summary_names_what_reading_changed():
    summary = convert(write("in.csv", "A title\nquestion,answer,note\nOne? ,1,x\n"), "out.jsonl")
    assert summary.changes == ["1 row above the header left out", "white space trimmed around 1 cell"]
    assert summary.dropped == {"note": 1}


@pytest.mark.parametrize(
    ("row", "change"),
    [
        ("One?,    a b", "white space trimmed around 1 cell"),
        ('  One?,"a b"', "white space trimmed around 1 cell"),
        ('One?,  "a b"', "spaces before the cells of 1 file left out"),
        (' "One?",a b', "spaces before the cells of 1 file left out"),
        ('One?,a b, ""', "spaces before the cells of 1 file left out"),
    ],
)
def test_no_space_is_dropped_in_silence(row, change):
    earlier = "".join(f'"Say, ""{n}"".",{n}\n' for n in range(300))
    summary = convert(write("in.csv", f"question,answer\n{earlier}{row}\n"), "out.jsonl")
    assert summary.changes == [change]
    assert records("out.jsonl")[-1] == {"prompt": "One?", "referenceResponse": "a b"}


def test_findings_name_cells_and_lines():
    rows = CSV + 'Too,many,cells,here\n"Bad" quote,1\nГде Пермь?,На Каме\n,1\n'
    report = check(write("in.csv", rows))
    assert [(item.rule, item.cell, item.line) for item in report] == [
        ("broken-row", "D4", 5),
        ("broken-row", "A5", 6),
        ("duplicate-prompt", "A6", 7),
        ("empty-prompt", "A7", 8),
    ]
    assert report.diagnostics[2].message.endswith("row 2")


def test_an_open_quote_cannot_be_skipped():
    assert not convert(write("in.csv", CSV + '"Open,1\nNext,2\n'), "out.jsonl", skip_invalid=True).ok


def test_two_columns_of_one_name():
    with pytest.raises(JobError, match="two columns"):
        convert(write("in.csv", "question,answer,answer\nOne?,1,2\n"), "out.jsonl")


def test_a_second_header_loses_no_record():
    assert rules(check(write("in.csv", "question;answer\nOne?;1\nquestion;answer;topic\n"))) == ["broken-row"]


def test_tsv_without_quoting():
    assert converted(write("in.tsv", 'question\tanswer\n"Emma" is by?\tAusten\n'))[0]["prompt"] == '"Emma" is by?'


@pytest.mark.parametrize("first", ["", "sep=,\n"])
def test_places_hold_after_many_cells_of_several_lines(first):
    regular = "".join(f'"Say\n""{n}"" {"x" * 90}",{n}\n' for n in range(6000))
    content = f'{first}question,answer\n{regular},1\nA 5" disk?,2\n,3\n'
    expected = [("A6002", 12002 + bool(first)), ("A6004", 12004 + bool(first))]
    report = check(write("in.csv", content), select="empty-prompt")
    assert ([(item.cell, item.line) for item in report], report.records) == (expected, 6003)


def test_quotes_that_swallow_rows_of_tsv():
    content = 'question\tanswer\n"Open\tone\nmiddle\ttwo\nlength 5"\tthree\nCode?\t"if x:\n\treturn"\n'
    assert [(item.rule, item.cell) for item in check(write("in.tsv", content))] == [("broken-row", "A2")]


@pytest.mark.parametrize("again", ["Question,ANSWER", "question ,answer,,", '\ufeff"question","answer"'])
def test_a_repeated_header_may_be_written_differently(again):
    rows = converted(write("in.csv", f"question,answer\nOne?,1\nTwo?,2\n{again}\nThree?,3\n"))
    assert [row["prompt"] for row in rows] == ["One?", "Two?", "Three?"]


def test_a_markdown_table():
    content = "| question | answer |\n|:---|---:|\n| One? | 1 |\n"
    assert converted(write("in.csv", content)) == [{"prompt": "One?", "referenceResponse": "1"}]


@pytest.mark.parametrize("encoding", ["utf-16", "punycode"])
def test_an_encoding_that_fails_in_its_own_way(encoding):
    report = check(write("in.csv", "question\nПривет\n".encode("utf-16-le")), encoding=encoding)
    assert rules(report) == ["invalid-encoding"]


def test_a_codec_that_is_no_encoding():
    with pytest.raises(JobError, match="unknown encoding"):
        check(write("in.csv", CSV), encoding="idna")


@pytest.mark.parametrize("last", ["Two?,2,,b", "Two?,2,,b,,", "Two?,2"], ids=["even", "longer", "shorter"])
def test_other_columns_are_counted_and_kept_whatever_the_lengths_of_rows(last):
    source = write("in.csv", f"question,answer,id,note\nOne?,1,7,a\n{last}\n")
    assert convert(source, "plain.jsonl").dropped == {"id": 1, "note": 1 + ("b" in last)}
    assert [row.get("id") for row in converted(source, keep="id")] == ["7", None]


def test_in_one_column_a_word_like_the_header_is_a_record():
    assert converted(write("in.csv", "word\nWord\n"), map="prompt=word") == [{"prompt": "Word"}]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ('One?\t"yes"\n', ['"yes"']),
        ('One?\t"a, b"\n"Hi," he said. Who?\tTom\n', ['"a, b"', "Tom"]),
        ('One?\t"a, b"\nTwo, then?\tc\n', ['"a, b"', "c"]),
        ('One?\t"open\nTwo?\t2\n', ['"open', "2"]),
        ('One?\t"""yes"""\nTwo?\t"no"\n', ['"yes"', "no"]),
        ('One?\t"a\nb"\nA 5" disk?\tc\n', ["a\nb", "c"]),
        ('One?\t"a, b"\nTwo?\tc\n', ["a, b", "c"]),
    ],
)
def test_the_whole_of_a_tsv_tells_whether_it_is_quoted(rows, expected):
    assert answers(write("in.tsv", f"question\tanswer\n{rows}")) == expected


def test_tsv_with_every_text_quoted():
    assert answers(write("in.tsv", '"question"\t"answer"\n"One?"\t"yes"\n')) == ["yes"]


def test_csv_under_the_name_of_tsv():
    assert converted(write("in.tsv", CSV)) == ROWS


def test_spaces_before_a_closing_quote_change_nothing():
    assert convert(write("in.csv", 'question,answer\n"One,\ntwo, ",1\n'), "out.jsonl").changes == []


def test_rows_before_an_open_quote_are_checked():
    assert (
        rules(
            check(
                write("in.csv", "question,answer\nOne?,1\n,2\n" + "a,b\n" * 50 + '"Open\n'), ignore="duplicate-prompt"
            )
        )[0]
        == "empty-prompt"
    )


def test_the_rest_of_a_broken_cell_is_not_read_as_rows():
    table = 'question,answer\n"Say "a" now","One\nTwo?,2\nThree"\nFour?,4\n'
    summary = convert(write("in.csv", table), "out.jsonl", skip_invalid=True)
    assert (summary.ok, [(item.rule, item.line) for item in summary.report]) == (False, [("broken-row", 2)])

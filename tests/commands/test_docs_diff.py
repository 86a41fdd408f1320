"""What `docs` shows of a built file that someone edited."""

from support import AWS_KEY, editing, read, sample_folder, write

from jsonl_lint import build_docs


def test_an_edit_that_masking_hides_is_not_overwritten():
    sample_folder()
    with editing("Sums/raw_readme_en.json") as readme:
        readme["Contributors"] = AWS_KEY
    assert build_docs("Sums").ok
    write("Sums/README.md", edited := read("Sums/README.md").replace(AWS_KEY, AWS_KEY[:-1] + "Z"))
    docs = build_docs("Sums")
    assert (docs.ok, docs.outdated, read("Sums/README.md")) == (False, ["README.md"], edited)
    assert AWS_KEY.encode() not in b"".join(docs.diff)

"""The keys and types of the settings file."""

from pathlib import Path

import pytest
from support import write

from jsonl_lint import JobError
from jsonl_lint.commands.configuration import load_configuration
from jsonl_lint.core.settings import ReadingOptions


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sheet = 1", '"sheet" must be text'),
        ("ignore = [1]", '"ignore" must be a list of texts'),
        ("fix = 1", '"fix" must be true or false'),
        ("min-prompts = -1", '"min-prompts" must be a whole number'),
        ("min-prompts = true", '"min-prompts" must be a whole number'),
        ('overrides = ["a"]', '"overrides" must be a list of tables'),
        ('[[overrides]]\npaths = "a"\nfix = true', 'unknown setting "fix"'),
    ],
)
def test_a_value_of_the_wrong_kind(text, message):
    write("jsonl-lint.toml", text)
    with pytest.raises(JobError, match=message):
        load_configuration()


@pytest.mark.parametrize("option", ReadingOptions.__annotations__)
def test_each_option_for_reading_is_a_setting(option):
    key = option.replace("_", "-")
    value = {"map": "prompt=q", "hidden-rows": "skip", "answer-numbers": "from-1"}.get(key, "a=b")
    write("jsonl-lint.toml", f'{key} = "{value}"')
    assert load_configuration().values == {key: value}


def test_paths_count_from_the_settings_file(monkeypatch):
    root = Path.cwd()
    write(
        "jsonl-lint.toml", 'against = "train.jsonl"\n[[overrides]]\npaths = "b.jsonl"\nagainst = ["s3://old/b.jsonl"]'
    )
    monkeypatch.chdir(Path(write("sub/a.jsonl", "")).parent)
    configuration = load_configuration()
    assert configuration.settings(Path("a.jsonl"), {}).against == (str(root / "train.jsonl"),)
    assert configuration.settings(Path("b.jsonl"), {}).against == ("s3://old/b.jsonl",)
    assert configuration.settings(Path("a.jsonl"), {"against": ["given.jsonl"]}).against == ("given.jsonl",)

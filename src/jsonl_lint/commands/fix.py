"""Applying fixes: check, edit, and check again, until nothing more can be fixed."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import IO

from jsonl_lint.checks.engine import Inspection, Progress
from jsonl_lint.checks.outcomes import Policy
from jsonl_lint.commands.check import Paths, completed, going_on, overlap_finder, path_names, plan_checks
from jsonl_lint.commands.targets import Drafts
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.report import Report
from jsonl_lint.core.settings import Names
from jsonl_lint.core.wording import listing
from jsonl_lint.files.diff import unified_diff
from jsonl_lint.files.json.edits import patched
from jsonl_lint.files.json.file import JsonFile
from jsonl_lint.files.s3 import SCHEME
from jsonl_lint.files.staging import Staging
from jsonl_lint.files.storage import Readable, Stored, plain_errors

_MAX_PASSES = 10


def fix(
    paths: Readable | Iterable[Readable],
    *,
    unsafe: bool = False,
    diff: Callable[[bytes], object] | None = None,
    private_diff: Callable[[bytes], object] | None = None,
    output: IO[bytes] | None = None,
    task: str | None = None,
    job: str | None = None,
    metrics: Names = None,
    select: Names = None,
    enable: Names = None,
    ignore: Names = None,
    against: Paths = None,
    strict: bool | None = None,
    list_all: bool = False,
    isolated: bool = False,
    force_exclude: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Fixes files in place, and reports on them as they stand afterwards.

    With `diff`, nothing is written: it is called with each line of a unified diff.
    The lines of a private MERA set's questions go to `private_diff` instead, if that is given.
    What is read from a stream is written to `output`.
    """
    given = {"task": task, "job": job, "metrics": metrics, "select": select, "enable": enable, "ignore": ignore}
    more = {"against": path_names(against), "strict": strict, "all": list_all}
    report, work = plan_checks(paths, {**given, **more}, isolated, force_exclude)
    add_overlap = overlap_finder(progress)
    if remote := [target.name for target, _ in work if target.name.startswith(SCHEME)]:
        raise JobError(f"cannot fix {remote[0]} where it is", "Download it, fix it, and upload it with --force.")
    rewritten: list[str] = []
    for target, settings in work:
        policy = Policy(settings.rules, frozenset(("safe", "unsafe") if unsafe else ("safe",)))
        with going_on(report), plain_errors(f"fix {target.name}"), ExitStack() as scratch:
            before, after, drafts = _converge(partial(target.inspect, settings, policy, progress), scratch)
            originals = {name: source for name, source in before.sources.items() if isinstance(source, JsonFile)}
            if diff:
                for name, draft in drafts.items():
                    show = private_diff if private_diff and name in before.report.private_files else diff
                    for line in unified_diff(name, originals[name].blocks, draft.blocks):
                        show(line)
            elif piped := [source.stored for source in originals.values() if not source.stored.path]:
                if output is None:
                    raise JobError(f"cannot fix {target.name} in place", "Save it to a file first.")
                output.writelines(drafts.get(piped[0].name, piped[0]).blocks())
            elif drafts:
                _replace([originals[name].stored for name in drafts], drafts)
                rewritten += drafts
            report.absorb((before if diff else after).report)
            add_overlap(report, target, settings, {} if diff else drafts)
    return completed(report, f"{listing(rewritten)} got fixed, but then: " if rewritten else "")


def _converge(inspect: Callable[[Drafts], Inspection], scratch: ExitStack) -> tuple[Inspection, Inspection, Drafts]:
    """The inspection before any fix, the one after all of them, and the fixed content."""
    drafts: dict[str, Stored] = {}
    first = last = inspect(drafts)
    fixed: Counter[str] = Counter()
    for _ in range(_MAX_PASSES):
        if not (sources := list(_fixable(last))):
            break
        for source in sources:
            draft = scratch.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            draft.writelines(patched(source.blocks(), last.edits[source.name]))
            drafts[source.name] = source.stored.with_content(draft)
        previous, last = last, inspect(drafts)
        fixed += previous.found - last.found
    last.report.fixed = fixed
    return first, last, drafts


def _fixable(inspection: Inspection) -> Iterator[JsonFile]:
    for name in inspection.edits:
        source = inspection.sources[name]
        if isinstance(source, JsonFile) and name not in inspection.report.unfixable:
            yield source


def _replace(originals: list[Stored], drafts: Drafts) -> None:
    def require_unchanged() -> None:
        for original in originals:
            original.require_unchanged()

    with Staging() as staging:
        for original in originals:
            staging.create(original.name).writelines(drafts[original.name].blocks())
        staging.commit(last_check=require_unchanged)

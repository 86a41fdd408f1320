"""Decides where each record of a source goes, and under which id. A question that the folder has keeps its own."""

from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, compress, count, filterfalse, repeat
from operator import xor

from jsonl_lint.core.errors import JobError
from jsonl_lint.core.records import Record
from jsonl_lint.core.wording import counted, quote
from jsonl_lint.mera.dataset import Split
from jsonl_lint.mera.drafts import Drafts
from jsonl_lint.mera.existing import Existing, Roster
from jsonl_lint.mera.file_names import domain_folders
from jsonl_lint.mera.matching import MOST_COMPARED, NO_ID, NO_KEY, UNMATCHED, Likeness, Matching, cited, source_key
from jsonl_lint.mera.questions import answer_digests, meta_digests
from jsonl_lint.mera.shots import Candidates, choose_shots


class Placement:
    """A row is a record's position in the batches. The shots of another source come last."""

    def __init__(self, batches: Iterable[Drafts], existing: Existing | None) -> None:
        self._batches = batches
        self._existing = existing
        self.roster = existing.roster if existing else Roster.empty()
        self.candidates = Candidates(array("Q"), array("Q"), bytearray(), array("Q"), array("Q"))
        self.is_shot = bytearray()
        self.ids = array("q")
        self._keys = array("Q")
        self._domains: list[str | None] = []
        self._folders: dict[str | None, str | None] = {None: existing.home if existing else None}
        for drafts in batches:
            self._gather(drafts)
        self.domains = sorted(set(self._domains), key=str)
        if None in self.domains and len(self.domains) > 1:
            raise JobError("some questions have a domain, and others have none", "Give each its domain.")
        self.is_wanted = bytearray([True]) * len(self.ids)
        self.partners = array("q", [UNMATCHED]) * len(self.ids)
        self.kept_shots: list[int] = []
        """The folder's shots that stay although the source lacks them, by their rows in the roster."""
        self._gone: list[int] = []
        self._reanswered, self._redescribed = array("q"), array("q")

    def _gather(self, drafts: Drafts) -> None:
        first, size = len(self.ids), len(drafts.templates)
        if not self._folders.keys() >= set(drafts.domains):
            named = dict.fromkeys(filter(None, chain(self._folders, drafts.domains)))
            self._folders.update(domain_folders(named, self._existing.domains if self._existing else ()).items())
        domains = list(map(self._folders.__getitem__, drafts.domains or repeat(None, size)))
        self._domains += domains
        self.is_shot += drafts.is_shot or bytes(size)
        self.ids += array("q", [NO_ID if own is None else own for own in drafts.ids]) or array("q", [NO_ID]) * size
        self._keys.extend(map(source_key, domains, drafts.source_ids) if drafts.source_ids else repeat(NO_KEY, size))
        self.candidates.identities.extend(drafts.identities)
        self.candidates.categories.extend(drafts.categories)
        self.candidates.unanswered.extend(drafts.unanswered)
        self.candidates.file_rows.extend(first + row for row, _ in drafts.media_uses)
        self.candidates.files.extend(path for _, path in drafts.media_uses)

    def leave_out(self, shown: Collection[int]) -> None:
        """The test must not hold what is shown with its answer."""
        for row in compress(count(), map(shown.__contains__, self.candidates.identities if shown else ())):
            self.is_wanted[row] &= self.is_shot[row]

    def match(self, keeps_splits: bool) -> None:
        """By what is asked, then by the source's id, and then by likeness."""
        if not (roster := self.roster).splits:
            return
        home = self._folders[None]
        matching = Matching(bytes(self.is_wanted), bytes(home in (None, split.domain) for split in roster.splits))
        keys, old_keys, identities = self._keys, roster.source_keys, self.candidates.identities
        if max(self.ids) != NO_ID:
            keys, old_keys = (array("Q", (own + 1 for own in ids)) for ids in (self.ids, roster.ids))
        if any(keys):
            matching.by_value(array("Q", map(xor, identities, keys)), array("Q", map(xor, roster.identities, old_keys)))
        matching.by_value(identities, roster.identities)
        # A column of row numbers is often filled in again after a deletion, and then misleads.
        keys_hold = not any(NO_KEY != keys[new] != old_keys[old] != NO_KEY for new, old in matching.pairs())
        if keys_hold:
            matching.by_key(keys, old_keys)
        self._match_edited(matching, old_keys if keys_hold and any(keys) else None)
        matching.by_key(keys, old_keys)
        self.partners = matching.partners
        self._gone = [old for old in matching.unpaired()[1] if roster.splits[old].domain in self.domains]
        for new, old in matching.pairs():
            domain, is_test = roster.splits[old]
            if domain not in self.domains:
                message = f"questions of the domain {quote(str(domain))} have moved, and none is left in it"
                raise JobError(message, "Give its folder the new name, or delete it.")
            self.is_shot[new] |= keeps_splits and not is_test
            self.ids[new] = roster.ids[old]

    def _match_edited(self, matching: Matching, trusted_keys: Sequence[int] | None) -> None:
        splits, (wanted, available) = self.roster.splits, matching.unpaired()
        available = [old for old in available if splits[old].domain in self.domains]
        tests, shots = ([old for old in available if splits[old].is_test == is_test] for is_test in (True, False))
        # If the source has none of several shots, they came from elsewhere.
        if len(shots) > 1 and all(splits[old].is_test for _, old in matching.pairs()):
            shots = []
        if trusted_keys:
            # Where the source's ids hold, a record with a new one is a new question.
            tests, shots = ([old for old in rows if trusted_keys[old] == NO_KEY] for rows in (tests, shots))
        compared = {*shots, *(tests if max(len(wanted), len(tests)) <= MOST_COMPARED else ())}
        if wanted and compared and self._existing:
            questions = enumerate(question for _, question in self._existing.questions())
            edited = (Likeness.of(old, q.get("inputs"), q.get("outputs")) for old, q in questions if old in compared)
            matching.by_likeness(self._unmatched(matching), edited)

    def _unmatched(self, matching: Matching) -> Iterator[Likeness]:
        first = 0
        for drafts in self._batches:
            wanted = matching.wanted[first : first + len(drafts.templates)]
            for row, question in compress(enumerate(drafts.questions() if any(wanted) else (), first), wanted):
                yield Likeness.of(row, question["inputs"], question["outputs"])
            first += len(wanted)

    def keep_other_shots(self) -> None:
        self.kept_shots = [old for old in self._gone if not self.roster.splits[old].is_test]
        self._gone = [old for old in self._gone if self.roster.splits[old].is_test]

    def set_shots(self, number: int, unwanted: set[int]) -> None:
        """In each domain. Those that are shots already stay so, as far as there is room."""
        unwanted = unwanted | self.candidates.repeats()
        by_domain: dict[str | None, array[int]] = defaultdict(lambda: array("q"))
        for row in compress(count(), self.is_wanted):
            by_domain[self._domains[row]].append(row)
        for domain, rows in by_domain.items():
            # The harness takes the first shots, and the very first is usually the documentation's example.
            shots = sorted((row for row in rows if self.is_shot[row]), key=self._folder_order)
            for row in shots[number:]:
                self.is_shot[row] = False
            free = [row for row in rows if not self.is_shot[row] and self.candidates.identities[row] not in unwanted]
            if number > (spare := min(len(shots) + len(free), len(rows) - 1)):
                where = f" in {quote(domain)}" if domain else ""
                message = f"cannot take {counted(number, 'shot')}{where}: only {spare:,} can be spared"
                raise JobError(message, "A shot must not repeat a question, and one record must stay in the test.")
            for row in choose_shots(self.candidates, free, max(number - len(shots), 0)):
                self.is_shot[row] = True

    def _folder_order(self, row: int) -> tuple[bool, int]:
        """Sorts the folder's own questions first, in its order."""
        return self.partners[row] == UNMATCHED, self.partners[row]

    def shot_identities(self) -> set[int]:
        return {
            *compress(self.candidates.identities, self.is_shot),
            *(self.roster.identities[old] for old in self.kept_shots),
            *self.identities_elsewhere(is_test=False),
        }

    def identities_elsewhere(self, is_test: bool) -> set[int]:
        """In the domains that stay as they are."""
        others = {split for split in set(self.roster.splits) if split.domain not in self.domains}
        others = {split for split in others if split.is_test == is_test}
        return set(compress(self.roster.identities, map(others.__contains__, self.roster.splits if others else ())))

    def splits(self) -> list[Split | None]:
        """For each row, or None if it is left out."""
        known = {domain: (Split(domain, True), Split(domain, False)) for domain in self.domains}
        rows = zip(self._domains, self.is_shot, self.is_wanted, strict=True)
        return [known[domain][is_shot] if is_wanted else None for domain, is_shot, is_wanted in rows]

    def give_ids(self, splits: Sequence[Split | None]) -> None:
        """Gives an id to each that lacks one: domain by domain, and the test before its shots."""
        lacking: dict[Split, array[int]] = defaultdict(lambda: array("q"))
        roster, taken = self.roster, set[int]()
        staying = [roster.ids[old] for old in self.kept_shots]
        staying += compress(roster.ids, (split.domain not in self.domains for split in roster.splits))
        reserved = {*staying, *(roster.ids[old] for old in self.partners if old != UNMATCHED)}
        for row, (split, own, partner) in enumerate(zip(splits, self.ids, self.partners, strict=True)):
            if split is None:
                self._gone += [partner] if partner != UNMATCHED else []
            elif own == NO_ID or (partner == UNMATCHED and (own in taken or own in reserved)):
                lacking[split].append(row)
            elif partner == UNMATCHED:
                taken.add(own)
        reserved |= taken
        # A reviewer may still cite a deleted question, so its id is free only when the whole test is another.
        is_edit = any(old != UNMATCHED and roster.splits[old].is_test for old in self.partners)
        free = filterfalse(reserved.__contains__, count(max(*roster.ids, 0) + 1 if is_edit else 1))
        for split in sorted(lacking, key=lambda split: (split.domain or "", not split.is_test)):
            for row, number in zip(lacking[split], free, strict=False):
                self.ids[row] = number

    def compare(self, rows: Iterable[int], questions: list[Record]) -> None:
        """Notes what the finished questions replace besides their inputs, since that may be a reviewer's edit."""
        for row, answer, meta in zip(rows, answer_digests(questions), meta_digests(questions), strict=True):
            if (old := self.partners[row]) != UNMATCHED:
                if answer != self.roster.answer_digests[old]:
                    self._reanswered.append(self.ids[row])
                if meta != self.roster.meta_digests[old]:
                    self._redescribed.append(self.ids[row])

    def renamed(self) -> list[str]:
        pairs = ((domain, folder) for domain, folder in self._folders.items() if domain and folder != domain)
        return [f"the domain {quote(domain)} is in the folder {quote(str(folder))}" for domain, folder in pairs]

    def changes(self, splits: Sequence[Split | None]) -> list[str]:
        roster, identities = self.roster, self.candidates.identities
        if not any(split.domain in self.domains for split in set(roster.splits)):
            return []
        reworded, moved, added = array("q"), array("q"), array("q")
        for row, (split, old) in enumerate(zip(splits, self.partners, strict=True)):
            if split and old == UNMATCHED:
                added.append(self.ids[row])
            elif split and identities[row] != roster.identities[old]:
                reworded.append(self.ids[row])
            if split and old != UNMATCHED and split != roster.splits[old]:
                moved.append(self.ids[row])
        removed = [roster.ids[old] for old in self._gone if roster.ids[old] != NO_ID]
        return [
            *cited("reworded", reworded),
            *cited("changed the answer of", self._reanswered),
            *cited("changed the meta of", self._redescribed),
            *cited("moved", moved),
            *cited("added", added),
            *cited("removed", removed),
        ]

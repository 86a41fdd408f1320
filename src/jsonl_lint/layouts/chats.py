"""A prompt that is written as a list of messages."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from jsonl_lint.core.facts.roles import ROLES
from jsonl_lint.core.findings import Finding, KeyPath
from jsonl_lint.core.wording import quote
from jsonl_lint.layouts.values import as_text, misfit

_CHATS = ROLES.chats
_ORDER = ("system", "user", "assistant")
_SPEAKERS = {name: role for role in _ORDER for name in getattr(_CHATS, role)}


class Said(NamedTuple):
    text: str | None = None
    path: KeyPath = ()


class Chat(NamedTuple):
    question: Said
    system: Said = Said()
    reply: Said = Said()
    earlier: tuple[list[str | None], ...] = ()
    """The turns before the question, each with its reply or None."""

    def transcript(self) -> str:
        lines = (pair for turn in self.earlier for pair in zip(("User", "Assistant"), turn, strict=True))
        return "\n\n".join(f"{speaker}: {text}" for speaker, text in lines if text is not None)


def _speaker(message: Any) -> str | None:
    names = (str(message.get(key)).lower() for key in _CHATS.speaker) if type(message) is dict else ()
    # A message with nothing but its content has no one else to be from.
    is_bare = type(message) is dict and list(message) == _CHATS.text[:1]
    return "user" if is_bare else next(filter(None, map(_SPEAKERS.get, names)), None)


def _messages(path: KeyPath, items: list[Any]) -> Iterator[tuple[KeyPath, str | None, Said | Finding]]:
    """An item is one message, or a turn that has a key for each speaker."""
    for index, item in enumerate(items):
        if _is_turn(item):
            for key in sorted(item, key=lambda key: _ORDER.index(_SPEAKERS[key.lower()])):
                yield (*path, index), _SPEAKERS[key.lower()], Said(item[key], (*path, index, key))
        else:
            yield (*path, index), _speaker(item), _said((*path, index), item)


def _is_turn(item: Any) -> bool:
    pairs = item.items() if type(item) is dict else ()
    return len(pairs) > 1 and all(key.lower() in _SPEAKERS and type(text) is str for key, text in pairs)


def _unwrapped(value: Any) -> Any:
    """Some tools group a chat's messages by turn, and so put those of a single turn into a list of their own."""
    return value[0] if type(value) is list and len(value) == 1 and type(value[0]) is list else value


def is_chat(value: Any) -> bool:
    value = _unwrapped(value)
    return type(value) is list and bool(value) and (_speaker(value[0]) is not None or _is_turn(value[0]))


def as_chat(path: KeyPath, value: Any) -> Chat | Finding:
    """Plain text is a chat of one message, and a list of texts has one turn for each."""
    if type(value) is list and value and all(type(item) is str for item in value):
        return Chat(Said(value[-1], (*path, len(value) - 1)), earlier=tuple([text, None] for text in value[:-1]))
    if not is_chat(value):
        text = as_text(path, value)
        return text if isinstance(text, Finding) else Chat(Said(text, path))
    if (inner := _unwrapped(value)) is not value:
        path, value = (*path, 0), inner
    systems: list[Said] = []
    turns: list[list[Said]] = []
    for place, speaker, said in _messages(path, value):
        if isinstance(said, Finding):
            return said
        if speaker == "system":
            systems.append(said)
        elif speaker == "user":
            turns.append([said])
        elif speaker and turns and len(turns[-1]) == 1:
            turns[-1].append(said)
        else:
            hint = "A chat may have system messages, and then messages from the user, each with one reply."
            return misfit(place, "this message is neither a question nor the reply to one", hint)
    *earlier, (question, *reply) = turns or [[systems.pop()]]
    system = Said("\n\n".join(said.text or "" for said in systems), systems[0].path) if systems else Said()
    pairs = tuple([asked.text, replies[0].text if replies else None] for asked, *replies in earlier)
    return Chat(question, system, reply[0] if reply else Said(), pairs)


def _said(path: KeyPath, message: Any) -> Said | Finding:
    key = next((key for key in _CHATS.text if type(message) is dict and message.get(key) is not None), None)
    if key is None:
        return misfit(path, "the message has no text", f"Write it under {quote(_CHATS.text[0])}.")
    if type(content := message[key]) is not list:
        text = as_text((*path, key), content)
        return text if isinstance(text, Finding) else Said(text, (*path, key))
    texts = [part.get("text") if type(part) is dict else part for part in content]
    if not all(type(text) is str for text in texts):
        return misfit((*path, key), "the message holds more than text", "Leave such records out with --skip-invalid.")
    return Said("\n\n".join(map(str, texts)), (*path, key))

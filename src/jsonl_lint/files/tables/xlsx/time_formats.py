"""A workbook's dates and times. A date is written as ISO, since its look depends on the reader's locale."""

import datetime
import re
from functools import lru_cache

_LITERALS = re.compile(r'"[^"]*"|\\.|\[(?![hms]+\])[^\]]*\]|[_*].')
_CLOCK = re.compile(r'"([^"]*)"|\\(.)|(\[[hms]+\]|h+|m+|s+(?:\.0+)?|am/pm|a/p|上午/下午)|\[[^\]]*\]|(.)', re.IGNORECASE)
_SECONDS = {"h": 3600, "m": 60, "s": 1}

Moment = datetime.date | datetime.time | datetime.timedelta


@lru_cache(maxsize=256)
def is_time_format(number_format: str) -> bool:
    return bool(re.search("[ymdhs]", _codes(number_format)))


def _codes(number_format: str) -> str:
    return _LITERALS.sub("", number_format.partition(";")[0].lower())


def _is_clock(codes: str) -> bool:
    return bool(re.search(r"[hs]|\[m", codes)) and not re.search("[yd]", codes)


def moment(days: float, number_format: str, counts_from_1904: bool) -> Moment:
    """What a cell's number stands for. Raises OverflowError outside the calendar."""
    elapsed = datetime.timedelta(milliseconds=round(days * 86_400_000))
    if _is_clock(_codes(number_format)):
        return elapsed
    if counts_from_1904:
        return datetime.datetime(1904, 1, 1) + elapsed
    # Excel's day 60 is 29 February 1900, which never was, so the days before it are counted from a day later.
    return datetime.datetime(1899, 12, 31 if 1 <= days < 60 else 30) + elapsed


def shown_time(value: Moment, number_format: str) -> str | None:
    """None for a name of a month or weekday alone, which is in the reader's language."""
    codes = _codes(number_format)
    if _is_clock(codes):
        return _clock(_seconds(value), number_format.partition(";")[0])
    if not isinstance(value, datetime.date):
        return None
    day = value.isoformat()[:10]
    if re.search("[hs]", codes):
        return f"{day}T{_clock(_seconds(value), 'hh:mm:ss' if 's' in codes else 'hh:mm')}"
    if re.search("(?<!d)dd?(?!d)", codes):
        if re.search("[my]", codes):
            return day
        return day[8:] if "dd" in codes else day[8:].lstrip("0")
    return day[: 7 if "m" in codes else 4] if "y" in codes else None


def _seconds(value: Moment) -> float:
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    if isinstance(value, datetime.datetime | datetime.time):
        return value.hour * 3600 + value.minute * 60 + value.second + value.microsecond / 1e6
    return 0


def _clock(total: float, section: str) -> str:
    decimals = len("".join(re.findall(r"[sS]\.(0+)", section)))
    seconds, _, fraction = f"{abs(total):.{decimals}f}".partition(".")
    is_twelve_hour = any("/" in code for _, _, code, _ in _CLOCK.findall(section))

    def fill(token: re.Match[str]) -> str:
        if not (code := (token[3] or "").lower()):
            return token[1] or token[2] or token[4] or ""
        if "/" in code:
            halves = "AM/PM" if code == "am/pm" else token[3]
            return halves.split("/")[int(seconds) // 3600 % 24 >= 12]
        letters = code.strip("[].0")
        count = int(seconds) // _SECONDS[letters[0]]
        if not code.startswith("["):
            count = count % 60 if letters[0] != "h" else (count % 12 or 12) if is_twelve_hour else count % 24
        return f"{count:0{len(letters)}}" + (f".{fraction}" if "." in code else "")

    return ("-" if total < 0 else "") + _CLOCK.sub(fill, section)

"""A workbook's number as its author sees it. The file stores no locale, so the decimal sign is a point."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

_TOKEN = re.compile(
    r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|(\[[^\]]*\]|[_*].)|((?i:general)|@|[Ee][+-]0+|.)', re.DOTALL
)
_DIGITS = "0#?"
_WIDE = Context(prec=400, rounding=ROUND_HALF_UP)

Token = tuple[bool, str]
"""Whether it is literal text, and its text."""


@lru_cache(maxsize=256)
def _sections(number_format: str) -> list[list[Token]] | None:
    # Conditions, and exponents in steps of three.
    if re.search(r"\[[<>=]|(?<![.0#])[0#]{2,}(\.[0#]*)?[Ee][+-]", number_format):
        return None
    sections: list[list[Token]] = [[]]
    for quoted, escaped, currency, _, code in _TOKEN.findall(number_format):
        if code == ";":
            sections.append([])
        elif text := code or quoted or escaped or currency:
            sections[-1].append((not code, text))
    return sections


def shown(value: float, number_format: str) -> str | None:
    """None for a format that is not supported."""
    # A spreadsheet keeps 15 digits, and shows none of the binary noise beyond them.
    number = Decimal(value if type(value) is int else f"{value:.15g}")
    if (sections := _sections(number_format or "General")) is None:
        return None
    index = 1 if number < 0 and len(sections) > 1 else 2 if number == 0 and len(sections) > 2 else 0
    text = _section(abs(number), sections[index]).strip()
    return f"-{text}" if number < 0 and index == 0 and re.search("[1-9]", text) else text


def shown_text(text: str, number_format: str) -> str:
    last = (_sections(number_format) or [[]])[-1]
    return "".join(text if token == (False, "@") else token[1] for token in last) if (False, "@") in last else text


def _section(number: Decimal, tokens: list[Token]) -> str:
    codes = "".join(text if not literal and len(text) == 1 else "\0" for literal, text in tokens)
    texts = [f"{number:f}" if not literal and text.lower() in ("general", "@") else text for literal, text in tokens]
    if not (pattern := re.search(r"\.?[0#?](?:.*[0#?])?,*", codes)):
        return "".join(texts)
    number = _WIDE.multiply(number, 100 ** codes.count("%"))
    start, end = pattern.span()
    if fraction := re.match(r"(?:([0#?]+)[ \0])?[0#?]+/([1-9]\d*|[0#?]+)", codes[start:]):
        end, body = start + fraction.end(), _fraction(number, bool(fraction[1]), fraction[2])
        return "".join([*texts[:start], body, *texts[end:]])
    decimals = re.sub(r"[^0#?]", "", pattern[0].partition(".")[2])
    for position, (literal, text) in enumerate(tokens):
        if not literal and (exponent := re.fullmatch(r"([Ee])([+-])(0+)", text)):
            mantissa, power = f"{number:.{len(decimals)}E}".split("E") if number else (f"{0:.{len(decimals)}f}", "0")
            sign = "-" if int(power) < 0 else exponent[2].strip("-")
            body = f"{mantissa}{exponent[1]}{sign}{abs(int(power)):0{len(exponent[3])}}"
            return "".join([*texts[:start], body, *texts[position + 1 :]])
    mask = pattern[0].rstrip(",")
    number = _WIDE.divide(number, 1000 ** (len(pattern[0]) - len(mask)))
    whole, _, tail = f"{_WIDE.quantize(number, Decimal(1).scaleb(-len(decimals))):f}".partition(".")
    tail = tail.rstrip("0").ljust(decimals.rfind("0") + 1, "0")
    whole_mask = mask.partition(".")[0]
    body = _whole(whole, whole_mask, texts[start : start + len(whole_mask)]) + (f".{tail}" if "." in mask else "")
    return "".join([*texts[:start], body, *texts[end:]])


def _whole(digits: str, mask: str, texts: list[str]) -> str:
    places = re.sub(r"[^0#?]", "", mask)
    digits = digits.lstrip("0").zfill(len(places.lstrip("#?")))
    if "," in mask:
        return re.sub(r"(?<=\d)(?=(\d{3})+$)", ",", digits)
    # The mask is filled from the right, around its own text, as in 000-00-00.
    pieces = []
    for code, text in zip(reversed(mask), reversed(texts), strict=True):
        pieces.append(digits[-1:] if code in _DIGITS else text)
        digits = digits[:-1] if code in _DIGITS else digits
    return digits + "".join(reversed(pieces))


def _fraction(number: Decimal, mixed: bool, denominator: str) -> str:
    if denominator[0] in _DIGITS:
        top, bottom = Fraction(number).limit_denominator(10 ** len(denominator) - 1).as_integer_ratio()
    else:
        top, bottom = round(number * int(denominator)), int(denominator)
    whole, top = divmod(top, bottom) if mixed else (0, top)
    return f"{whole or ''} {top}/{bottom}".strip() if top else str(whole)

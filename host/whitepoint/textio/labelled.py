"""The labelled values in a line of a log: "F1 415nm : 410", "f1=410 f2=2380", or a JSON object."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

Pairs = list[tuple[str, str]]  # (label, value)

_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_TIME = r"(?:\d{1,4}[-/.]\d\d?[-/.]\d{2,4}[ T])?\d\d?:\d\d:\d\d(?:\.\d+|,\d{3}\b(?= ))?(?:Z|[+-]\d\d:?\d\d)?"
# What a logger or a serial monitor puts first: a time or a counter, tags such as [D][sensor:094], an arrow.
_PREFIX = re.compile(
    rf"\s*(?:\[?(?P<time>{_TIME}|\d{{4,}}(?:\.\d+)?(?=[\s\]]))\]?)?(?:\[[\w.: ]*\]|-?>|[\s:,])*"
)
_NUMBER = r"[-+]?\d+(?:\.\d+|,\d+(?=\s|$)(?!\s*[:=]))?(?:e[-+]?\d+)?"
# The endings are a gain's, a time's, and the "i" of an integer in InfluxDB's line protocol.
_VALUE = rf"(?P<value>{_TIME}|{_NUMBER}(?:x| ?[muµ]s\b)?|nan|inf|ovf|\w*gain_\w+|x\d+)i?(?![\w.]|\s*nm\b|-\d)"
_LABEL = r"(?P<label>[^\s,;|:={}\[\]][^\t,;|:={}\[\]]{0,80}?)"
_WITH_SIGN = re.compile(
    rf"{_LABEL}\s*(?:[:=]|>>|\[)\s*(?:sending state )?['\"]?"
    rf"(?:{_VALUE}|(?<==)(?P<word>\w+)(?=[\s,;]|$))['\"]?",
    re.IGNORECASE,
)
# Of several numbers after a label with no sign, none is clearly its value.
_WITHOUT_SIGN = re.compile(
    rf"{_LABEL}[\s,;]+(?![-+]?[\d.]+[\s,;]+[-+]?[\d.]+(?:[\s,;]|$)){_VALUE}", re.IGNORECASE
)
_WORDS_IN_BRACKETS = re.compile(r"\[([^\[\]a-z]*[a-z][^\[\]]*)\]", re.IGNORECASE)
_NAME_KEYS, _VALUE_KEYS = (
    ("name", "channel", "entity_id", "wavelength"),
    ("value", "state", "count", "counts"),
)


def labelled_values(line: str) -> Pairs:
    """The line's values in order. A time that starts the line is labelled "time"."""
    line = _COLOUR_CODE.sub("", line)
    prefix = _PREFIX.match(line)
    assert prefix is not None  # all of it is optional
    pairs = _in_text(line[prefix.end() :])
    return [("time", prefix["time"]), *pairs] if pairs and prefix["time"] else pairs


def lines_of_values(line: str) -> list[Pairs]:
    """As `labelled_values`, but each JSON object in the line counts as a line of its own."""
    if (start := line.find("{")) >= 0:
        with suppress(ValueError, RecursionError):
            objects = json.loads(f"[{line[start : line.rfind('}') + 1]}]")
            before = _PREFIX.match(line)
            time = [("time", before["time"])] if before and before["time"] else []
            if objects:
                return [[*time, *_in_json(members)] for members in objects]
    return [labelled_values(line)]


def _in_text(text: str) -> Pairs:
    text = _WORDS_IN_BRACKETS.sub(
        r"(\1)", text
    )  # in F1[415nm], but not in F1 [410], they are part of the label
    found = list(_WITH_SIGN.finditer(text)) or list(_WITHOUT_SIGN.finditer(text))
    pairs = [(match["label"].strip("'\" "), match["value"] or match["word"]) for match in found]
    if len(pairs) > 2:  # in "Reading 7 F1=410 F2=2380", the words before F1 are not its own
        words = max(len(label.split()) for label, _ in pairs[1:])
        pairs[0] = " ".join(pairs[0][0].split()[-words:]), pairs[0][1]
    return pairs


def _in_json(members: Any) -> Pairs:
    """A nested value goes by its own key, or by its whole path where keys repeat."""
    leaves = list(_leaves(members, ()))
    uses = Counter(path[-1:] for path, _ in leaves)
    return [("_".join(path if uses[path[-1:]] > 1 else path[-1:]), value) for path, value in leaves]


def _leaves(value: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    if isinstance(value, dict):
        name, held = (next((key for key in keys if key in value), None) for keys in (_NAME_KEYS, _VALUE_KEYS))
        if name and held and not isinstance(value[held], dict | list):  # {"name": "F1", "value": 410}
            value = {str(value[name]): value[held]} | {
                key: value[key] for key in value if key not in (name, held)
            }
        for key, member in value.items():
            yield from _leaves(member, (*path, key))
    elif isinstance(value, list):
        for number, member in enumerate(value):
            yield from _leaves(member, (*path[:-1], f"{''.join(path[-1:])} ch{number}"))
    else:
        yield path, value if isinstance(value, str) else "" if value is None else json.dumps(value)

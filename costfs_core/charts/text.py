"""Users' text, made safe for Vega. Every chart passes through here, by way of `styled`."""

import re
from collections.abc import Callable
from typing import Any

import altair as alt
import pandas as pd

# Vega-Lite puts line ends into expressions unescaped, and vl-convert aborts the process on what XML forbids.
_LINE_END = re.compile("[\n\r\u2028\u2029]")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Vega keeps labels as the keys of plain objects, which have these already. It trims the space when it draws.
_INHERITED = re.compile(
    r"\A(constructor|to(Locale)?String|valueOf|hasOwnProperty|isPrototypeOf|propertyIsEnumerable|__\w+__)\Z"
)
_GUIDES = {"x": "axis", "y": "axis", "row": "header", "column": "header", "facet": "header"}


def drawable(text: str) -> str:
    return _NOT_XML.sub("\ufffd", _LINE_END.sub(" ", _INHERITED.sub(r"\1 ", text)))


def with_each_text(part: Any, change: Callable[[str], str]) -> Any:
    """A copy of a chart or of its Vega-Lite, with every text changed, in its data too."""
    if isinstance(part, str):
        return change(part)
    if isinstance(part, list | tuple):
        return [with_each_text(each, change) for each in part]
    if isinstance(part, dict):
        return {key: with_each_text(each, change) for key, each in part.items()}
    if isinstance(part, pd.DataFrame):
        texts = [name for name, kind in part.dtypes.items() if kind.kind == "O"]
        return part.assign(**{name: part[name].map(lambda cell: with_each_text(cell, change)) for name in texts})
    if isinstance(part, alt.SchemaBase):
        part = part.copy(deep=False)
        part._kwds.update(with_each_text(part._kwds, change))
        if isinstance(part, alt.FacetedEncoding):
            _move_backslashes(part)
    return part


def _move_backslashes(encoding: alt.FacetedEncoding) -> None:
    """A channel's title goes into an expression unescaped. That of its axis or legend is only drawn."""
    for name, channels in encoding._kwds.items():
        for channel in channels if isinstance(channels, list) else [channels]:
            fields = getattr(channel, "_kwds", {})
            if isinstance(title := fields.get("title"), str) and "\\" in title:
                fields["title"] = title.replace("\\", "\N{SET MINUS}")
                key = _GUIDES.get(name, "legend")
                if (guide := fields.get(key)) is not None:
                    own = {} if guide is alt.Undefined else guide if isinstance(guide, dict) else guide.to_dict()
                    fields[key] = {"title": title} | own

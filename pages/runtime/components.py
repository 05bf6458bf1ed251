"""Parts of a page that run in the browser: a script beside its Python module, and perhaps a style sheet."""

from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st


def mount(module_file: str, **arguments: Any) -> Any:
    """Draw the component of the module whose `__file__` this is. The arguments are those of a Streamlit component."""
    path = Path(module_file)
    script, style = (_text(path.with_suffix(suffix)) for suffix in (".js", ".css"))
    # Behind a shadow root, Streamlit would take letters typed into a box for its own shortcuts.
    return st.components.v2.component(path.stem, js=script, css=style, isolate_styles=False)(**arguments)


@cache
def _text(path: Path) -> str | None:
    return path.read_text(encoding="utf-8") if path.exists() else None

"""What config.toml cannot set: uploads stay in memory, and an error's text reaches neither log nor page."""

import logging
import traceback
from typing import Any

import streamlit as st
from starlette.formparsers import MultiPartParser

FAULT = "Something went wrong inside CostFS."


def keep_data_private() -> None:
    MultiPartParser.spool_max_size = 0  # never move an upload to a temporary file
    logging.setLogRecordFactory(_record_without_values)


def apologise(error: Exception) -> bool:
    """Stand in for Streamlit's error page."""
    st.error(
        f"{FAULT} Your data and choices are still here, so undo the last change or try another page. "
        f"The terminal shows where it happened ({type(error).__name__}), with none of your data."
    )
    return True


def _record_without_values(*args: Any, **kwargs: Any) -> logging.LogRecord:
    """Log where an exception arose and its type, but not its message, which may quote a cell."""
    record = logging.LogRecord(*args, **kwargs)
    if record.exc_info and record.exc_info[0]:
        kind, _, trace = record.exc_info
        frames = "".join(traceback.format_tb(trace))
        record.exc_info, record.exc_text = None, f"Traceback (most recent call last):\n{frames}{kind.__name__}"
    return record

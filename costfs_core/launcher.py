"""Start the app, from a clone or from an installed wheel."""

from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).parent
APP = (_PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent) / "app.py"


def launch(port: int | None, open_browser: bool) -> None:
    """Serve until interrupted. Without a port, the first free one from 8501 is taken."""
    from streamlit.web.cli import main

    options: dict[str, Any] = {"server.headless": not open_browser, "server.port": port}
    flags = [f"--{name}={value}" for name, value in options.items() if value is not None]
    main(["run", str(APP), *flags], prog_name="costfs")

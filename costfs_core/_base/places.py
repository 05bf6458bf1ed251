"""Where the app and its examples lie, in a clone or in an installed wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
APP = (_PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent) / "app.py"

"""Start the app, from a clone or from an installed wheel."""

from collections.abc import Mapping

from costfs_core._base.places import APP


def launch(options: Mapping[str, object]) -> None:
    """Serve until interrupted. `options` are Streamlit's, and outrank the config.toml beside the app."""
    from streamlit.web.cli import main

    flags = [
        f"--{name}={each}"
        for name, value in options.items()
        for each in (value if isinstance(value, list) else [value])
        if each is not None
    ]
    main(["run", str(APP), *flags], prog_name="costfs")

"""`python -m costfs_core` is the `costfs` command."""

from costfs_core._run.cli import main

raise SystemExit(main())

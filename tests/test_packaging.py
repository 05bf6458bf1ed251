import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

from hatchling.builders.wheel import WheelBuilder

from costfs_core.examples import EXAMPLES

ROOT = Path(__file__).parent.parent
FIND_THE_APP = """
from costfs_core.examples import EXAMPLES
from costfs_core.launcher import APP
print(APP, *(example.path for example in EXAMPLES.values()), sep="\\n")
"""


def test_the_wheel_holds_the_app_inside_the_package(tmp_path):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with ZipFile(wheel) as archive:
        names = archive.namelist()
        archive.extractall(tmp_path)
    assert {name.split("/")[0] for name in names if ".dist-info/" not in name} == {"costfs_core"}
    assert not [name for name in names if "__pycache__" in name]
    wanted = [*(ROOT / "pages").rglob("*.py"), ROOT / ".streamlit" / "config.toml"]
    assert {f"costfs_core/_app/{path.relative_to(ROOT).as_posix()}" for path in wanted} <= set(names)

    found = subprocess.run(
        [sys.executable, "-c", FIND_THE_APP], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    paths = [Path(line) for line in found.stdout.splitlines()]
    assert len(paths) == 1 + len(EXAMPLES)
    assert all(path.is_file() and path.is_relative_to(tmp_path.resolve()) for path in paths)

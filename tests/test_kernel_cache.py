"""The compiled kernels' cache saves time, and no state of it stops the work."""

import tempfile

import pytest
from numba import config
from numba.core.caching import IndexDataCacheFile

from costfs_core._base.kernel import kernel


def doubling():
    def double(number):
        return 2 * number

    return kernel(double)


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setattr(config, "CACHE_DIR", str(tmp_path))


@pytest.mark.parametrize("kind", ["nbi", "nbc"])
def test_an_emptied_cache_file_is_made_again(tmp_path, kind):
    doubling()(1)
    [file] = tmp_path.rglob(f"*.{kind}")
    file.write_bytes(b"")
    assert doubling()(2) == 4
    assert ((again := doubling())(3), again.stats.cache_hits.total()) == (6, 1)


def test_a_full_disk_does_not_stop_a_kernel(monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(IndexDataCacheFile, "_open_for_write", full)
    assert doubling()(2) == 4


def test_an_unwritable_folder_is_passed_over_without_tempfiles_retries(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setattr(config, "CACHE_DIR", str(tmp_path / "file"))
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: pytest.fail("this would not return on Windows"))
    assert not doubling().stats.cache_path.startswith(str(tmp_path))

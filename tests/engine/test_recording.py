"""A job that has acted on two states of a folder is taken for neither."""

import time
from contextlib import suppress

import pytest

from jsbuild_engine.errors import InputChangedError
from jsbuild_engine.file_system import RecordingFileSystem
from jsbuild_engine.observation import Disk, stamps_of


@pytest.mark.parametrize(
    "look",
    [lambda files: files.lookup(f"{files.root}/new"), lambda files: files.names(files.root)],
    ids=["entries", "listing"],
)
def test_a_folder_that_changes_after_its_stamp_was_checked(tmp_path, look):
    root = str(tmp_path)
    time.sleep(2.1)  # From now on its stamp is trusted.
    look(earlier := RecordingFileSystem(Disk(root)))
    disk = Disk(root)
    disk.stamps.update(stamps_of(earlier.observations()))
    (tmp_path / "new").touch()

    files = RecordingFileSystem(disk)
    assert files.adopt(earlier.observations())
    with suppress(InputChangedError):  # The engine starts such a build again.
        assert look(files)
        recorded = files.observations()
        assert Disk(root).confirm(recorded) is None
        (tmp_path / "new").unlink()
        assert Disk(root).confirm(recorded) is None

import json
from contextlib import suppress
from pathlib import Path

import pytest

from compoundry.formats.errors import CompoundryError
from compoundry.formats.tables import open_table
from compoundry.formats.workspace import open_workspace
from tests.crashes import NEW, OLD, Crash, check_every_crash_of_publishing, publish


def test_a_crash_while_publishing_leaves_a_whole_table(tmp_path):
    check_every_crash_of_publishing(tmp_path)


def test_a_table_is_refused_once_any_of_its_sources_is_replaced(tmp_path):
    first = publish(tmp_path, OLD)
    publish(tmp_path, OLD, "third", [publish(tmp_path, OLD, "second", [first])])
    assert open_table(tmp_path, "third").record.rows == 2
    publish(tmp_path, NEW)
    with pytest.raises(CompoundryError, match=r"`second` table .* is older.*compoundry count"):
        open_table(tmp_path, "third")


def test_a_table_that_lost_a_file_is_refused_and_made_again(tmp_path):
    Path(publish(tmp_path, OLD).files[0]).unlink()
    with pytest.raises(CompoundryError, match="missing some of its files"):
        open_table(tmp_path, "numbers")
    assert len(publish(tmp_path, OLD).read()) == 2


def test_unfinished_work_stays_until_its_job_succeeds(tmp_path):
    with open_workspace(tmp_path) as workspace:
        for version in (OLD, NEW):
            with suppress(Crash), workspace.work("job", version) as work:
                Path(work).mkdir(parents=True)
                Path(work, "receipt").touch()
                raise Crash
        with workspace.work("job", OLD) as work:
            assert Path(work, "receipt").exists()
    assert not list(tmp_path.rglob("receipt"))


@pytest.mark.parametrize("mine", ["numbers", "numbers/a.parquet", "numbers/a/b", "manifest.json"])
def test_the_users_files_are_never_replaced(tmp_path, mine):
    file = tmp_path / mine
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text('{"name": "mine"}')
    with pytest.raises(CompoundryError, match="not written by compoundry"):
        publish(tmp_path, OLD)
    assert file.read_text() == '{"name": "mine"}'


def test_a_link_in_a_tables_place_is_not_followed(tmp_path):
    elsewhere = publish(tmp_path / "elsewhere", OLD)
    (tmp_path / "numbers").symlink_to(tmp_path / "elsewhere/numbers")
    with pytest.raises(CompoundryError, match="not written by compoundry"):
        publish(tmp_path, NEW)
    assert len(elsewhere.read()) == 2


def test_a_file_as_the_folder_is_refused(tmp_path):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(CompoundryError, match="Choose another folder"):
        publish(tmp_path / "file", OLD)


def test_a_moved_folder_still_opens(tmp_path):
    publish(tmp_path / "here", OLD)
    assert len(open_table((tmp_path / "here").rename(tmp_path / "there"), "numbers").read()) == 2


def test_a_later_format_is_refused(tmp_path):
    (tmp_path / "manifest.json").write_text(json.dumps({"compoundry_format": 99}))
    with pytest.raises(CompoundryError, match=r"format version 99.*Upgrade"):
        open_table(tmp_path, "numbers")

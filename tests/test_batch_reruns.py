"""Runs that share an output folder neither lose nor mix their results."""

import errno
import fcntl
import json
import os
import platform
import pty
import shutil
import subprocess
import tarfile
from pathlib import Path

import numpy as np
import pytest
import tifffile
from batch_support import VGROUP, contents, cross, notes, run, save, table, vgroup

from grouping.batch import find_inputs, pool, runner
from grouping.core.errors import InputError


@pytest.fixture(autouse=True)
def out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "a.png")
    return tmp_path / "vgroup-out"


def rows(out, *columns):
    return [tuple(row[name] for name in columns) for row in table(out / "summary.csv")]


def test_another_command_gets_a_folder_of_its_own(out):
    vgroup("vessels", "--masks", "a.png")
    before = contents(out / "a")
    assert "other commands or options" in vgroup("segment", "a.png").stderr
    assert contents(out / "a") == before
    assert rows(out, "command", "folder") == [("segment", "a-2"), ("vessels", "a")]
    assert "1 done before" in vgroup("vessels", "--masks", "a.png").stdout


def test_another_page_gets_a_folder_of_its_own(out):
    tifffile.imwrite("b.tif", np.stack([cross() * 0, cross()]))
    for page in (1, 2):
        vgroup("segment", "b.tif", "--page", page)
    assert rows(out, "page", "folder", "units") == [("1", "b", "0"), ("2", "b-2", "2")]


def test_a_run_says_what_it_replaces_and_each_row_how_it_was_made(tmp_path, out):
    vgroup("segment", "a.png")
    said = vgroup("segment", "a.png", "--top", 1, "--pixel-size-um", 6.5, "--restore").stdout
    assert "Replaced 1 earlier result: other options." in said
    assert rows(out, "options", "pixel_size_um") == [("top=1 restore pixel-size-um=6.5", "6.5")]
    vgroup("segment", "a.png", "--region", save(tmp_path / "region.png", cross() | 255))
    assert rows(out, "region_file") == [(str(tmp_path / "region.png"),)]
    vgroup("segment", "a.png")
    assert "changed file" in vgroup("segment", save(tmp_path / "a.png", cross(3))).stdout


def test_a_copied_and_renamed_data_set_has_a_row_an_image(tmp_path, out):
    data = notes(tmp_path / "data", {"a.png": "one", "b.png": "two"})
    run([data], out, jobs=1)
    copy = Path(shutil.copytree(data, tmp_path / "copy"))
    assert run([copy], out).unchanged == 2
    (copy / "b.png").rename(copy / "c.png")
    assert run([copy], out).unchanged == 2
    assert rows(out, "source", "folder") == [(f"{copy}/a.png", "a"), (f"{copy}/c.png", "c")]
    assert (out / "c/first.csv").read_text() == "two"


def test_images_that_are_alike_by_chance_keep_their_rows_and_are_noted(tmp_path, out):
    for plate in "12":
        run([notes(tmp_path / plate, {"a.png": "blank", "b.png": plate})], out, jobs=1)
    assert [note for (note,) in rows(out, "notes")] == ["", "", f"a copy of {tmp_path}/1/a.png", ""]


def test_a_users_folder_that_is_also_a_result_folder_is_still_read(tmp_path):
    save(tmp_path / "work/plate1/well.png")
    vgroup("segment", save(tmp_path / "work/plate1.png"), "-o", "work")
    for name, out in (("work/plate1", "work"), ("work/*/*.png", "work"), ("work/plate1", "else")):
        assert [item.path.name for item in find_inputs([name], Path(out)).items] == ["well.png"]


def test_a_bad_link_fails_alone_and_links_upward_end(tmp_path):
    source = notes(tmp_path / "in", {"b.png": "b", "sub/c.png": "c"})
    for name, target in {
        "latest": "latest",
        "loop.png": "loop.png",
        "sub/x": "..",
        "y": "..",
    }.items():
        (source / name).symlink_to(target)
    for name in (source, source / "**/*.png"):
        tally = run([name], tmp_path / "out", jobs=1, overwrite=True)
        assert (tally.done, tally.failed) == (2, 1)


def test_without_locks_a_second_run_is_still_refused(out, monkeypatch):
    def no_locks(*_):
        raise OSError(errno.ENOLCK, "no locks")

    monkeypatch.setattr(fcntl, "lockf", no_locks)
    source = notes(out.parent / "in", {"a.png": "a"})
    for holder in (f"{os.getpid()} {platform.node()}", "4000000 elsewhere"):
        notes(out, {".vgroup/claim": holder})
        with pytest.raises(InputError, match="another vgroup is writing"):
            run([source], out)
    notes(out, {".vgroup/claim": f"4000000 {platform.node()}"})  # of a run that was killed
    assert run([source], out).done == 1
    assert not (out / ".vgroup/claim").exists()


def test_flags_behind_the_progress_bar_are_in_the_closing_lines(tmp_path):
    for name in "bc":
        save(tmp_path / f"{name}.png", cross() * 0)
    screen, terminal = pty.openpty()
    subprocess.run(
        [*VGROUP, "segment", "a.png", "b.png", "c.png", "-j1"], stdout=terminal, check=True
    )
    os.close(terminal)
    assert b"b.png and 1 more: no units found" in os.read(screen, 1 << 16)
    os.close(screen)


def test_an_interrupted_overwrite_carries_on(tmp_path, out):
    class Impatient(runner.Listener):
        def done(self, *_):
            raise KeyboardInterrupt

    source = notes(tmp_path / "in", {f"{name}.png": name for name in "abc"})
    run([source], out, jobs=1)
    assert run([source], out, listener=Impatient(), jobs=1, overwrite=True).stopped
    assert [run([source], out, jobs=1, overwrite=True).done for _ in "12"] == [2, 3]


def test_windows_gets_no_more_workers_than_it_can_wait_for(monkeypatch):
    monkeypatch.setattr(pool.sys, "platform", "win32")
    assert (pool.worker_count(128), pool.worker_count(4)) == (61, 4)


def test_an_edited_figure_is_put_aside_and_an_unedited_one_replaced(out):
    for noise in (1, 2):
        vgroup("cortex", "restore", "a.png", "--noise", noise)
    assert sorted(contents(out / "a")) == ["restoration.png", "restored.png"]
    (out / "a/restored.png").write_text("mine")
    assert "your edited copy" in vgroup("cortex", "restore", "a.png").stdout
    assert (out / "a/restored-edited-1.png").read_text() == "mine"


def test_accents_survive_a_double_click_into_a_spreadsheet(tmp_path, out):
    vgroup("segment", "a.png")
    assert (out / "summary.csv").read_bytes().startswith(b"source,")
    vgroup("segment", save(tmp_path / "é.png", cross(2)))
    assert (out / "summary.csv").read_bytes().startswith(b"\xef\xbb\xbfsource,")


def test_results_of_the_first_release_stay_whole_in_a_folder_that_is_written_to(tmp_path, out):
    with tarfile.open(Path(__file__).parent / "released/results-1.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    before = {name: contents(out / name) for name in ("lines", "eye", "stack")}
    vgroup("segment", "a.png")
    assert {name: contents(out / name) for name in before} == before
    found = {row[0]: row[1:] for row in rows(out, "folder", "command", "page", "pixel_size_um")}
    assert found == {
        "a": ("segment", "", ""),
        "lines": ("segment", "", "0.5"),
        "eye": ("vessels", "", ""),
        "stack": ("segment", "2", ""),
    }
    assert json.loads((out / "lines/result.json").read_text())["format_version"] == 1

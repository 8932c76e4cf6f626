import os

import pytest
from batch_support import notes, run, save, vgroup

from grouping.batch import find_inputs
from grouping.core.errors import InputError


def folders(names, out, **how):
    return [item.folder for item in find_inputs(names, out, **how).items]


def test_a_folder_is_mirrored_and_only_the_last_suffix_dropped(tmp_path):
    source = notes(tmp_path / "in", {"a/b/scan.v1.2.PNG": "", "c.svg": "", "notes.txt": "BMW"})
    save(source / "IM0001", format="PNG")
    found = find_inputs([source], tmp_path / "out")
    assert [item.folder for item in found.items] == ["IM0001", "a/b/scan.v1.2", "c"]
    assert found.passed_over == 1


def test_hidden_files_and_results_are_not_inputs(tmp_path):
    notes(tmp_path, dict.fromkeys(["a.png", "._a.png", ".git/b.png", "out/a/overlay.png"], ""))
    vgroup("segment", save(tmp_path / "a.png"), "-o", tmp_path / "old")
    notes(tmp_path, {"old/mine.png": ""})
    for name in (tmp_path, tmp_path / "**" / "*.png", tmp_path / "*", tmp_path / "**"):
        assert folders([name], tmp_path / "out") == ["a", "old/mine"]
    assert folders([tmp_path / "old/*/overlay.png"], tmp_path / "out") == ["a/overlay"]


def test_a_pattern_is_mirrored_from_its_fixed_part(tmp_path):
    notes(tmp_path, {"p/1/x.png": "", "p/2/x.png": "", "p/2/y.png": "", "p/t.csv": ""})
    assert folders([tmp_path / "p/*/x.png"], tmp_path / "out") == ["1/x", "2/x"]
    assert folders([tmp_path / "p/*.csv"], tmp_path / "out", tables=True) == ["t"]


def test_a_name_that_looks_like_a_pattern_is_taken_as_it_is(tmp_path):
    notes(tmp_path, {"a[1].png": "", "a1.png": ""})
    assert folders([tmp_path / "a[1].png"], tmp_path / "out") == ["a[1]"]


def test_loops_pipes_and_repeats_do_no_harm(tmp_path):
    source = notes(tmp_path / "in", {"a.png": ""})
    (source / "loop").symlink_to(source)
    os.mkfifo(source / "pipe")
    assert folders([source, source / "a.png", source], tmp_path / "out") == ["a"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("in", "no image found among 1"), ("gone.png", "no such file"), ("*.png", "no file matches")],
)
def test_finding_nothing_is_an_error(tmp_path, name, cause):
    notes(tmp_path, {"in/readme.txt": "text"})
    with pytest.raises(InputError, match=cause):
        find_inputs([tmp_path / name], tmp_path / "out")


def test_the_output_folder_is_refused_as_an_input(tmp_path):
    with pytest.raises(InputError, match="both an input and the output"):
        find_inputs([notes(tmp_path, {"a.png": ""})], tmp_path)


def test_inputs_that_would_share_a_folder_get_their_own(tmp_path):
    names = ["a.jpg", "a.png", "a-2.png", "A.tif", "a/b.png", "summary.csv.png", "...png"]
    source, out = notes(tmp_path / "in", {name: name for name in names}), tmp_path / "out"
    assert run([source, source / "...png"], out, jobs=1).done == len(names)
    made = {str(p.parent.relative_to(out)): p.read_text() for p in out.rglob("first.csv")}
    assert made == {
        "A": "A.tif",
        "a-2": "a-2.png",
        "a-3": "a.jpg",
        "a-4": "a.png",
        "a/b": "a/b.png",
        "summary.csv-2": "summary.csv.png",
        "png": "...png",
    }
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "out"]

"""What all commands share: their options, a quick start, completion and help with mistakes."""

import os
import shlex
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from batch_support import VGROUP, contents, save, vgroup
from click.shell_completion import ShellComplete

from docs.write_commands import options_of, subcommands
from grouping import stimuli
from grouping.cli import main
from grouping.demos.catalogue import DEMOS


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "a.png")
    rows = (f"{5 * n},0,0" for n in range(10))
    (tmp_path / "points.csv").write_text("\n".join(["x,y,angle_deg", *rows]))


def test_an_option_has_one_meaning():
    """`train` words its own help, since it writes one file where the others fill a folder."""
    meanings, flags = defaultdict(set), defaultdict(set)
    for name, command in subcommands(main).items():
        for member in [command, *subcommands(command).values()]:
            for option in options_of(member):
                for flag in option.opts:
                    flags[flag].add((*option.opts, option.is_flag, option.nargs))
                    if name != "train":
                        meanings[flag].add((option.help, option.metavar))
    assert len(meanings) > 40
    assert {flag: ways for flag, ways in (*meanings.items(), *flags.items()) if len(ways) > 1} == {}


@pytest.fixture(scope="module")
def found_with(tmp_path_factory):
    folder = tmp_path_factory.mktemp("options")
    image = save(folder / "tangle.png", stimuli.tangle(size=192, count=3, seed=1).image)

    def found(words):
        assert vgroup("segment", image, "-o", folder / "out", *words.split()).exit_code == 0
        return contents(folder / "out/tangle")["units.csv"]

    return found


@pytest.mark.parametrize(
    ("without", "option"),
    [
        ("", "--features edges"),
        ("", "--kernel isotropic"),
        ("", "--reach 1"),
        ("", "--spread 3"),
        ("", "--method eigenvectors"),
        ("--method clustering", "--units 1"),
    ],
)
def test_an_option_of_the_model_changes_the_units(found_with, without, option):
    assert found_with(f"{without} {option}") != found_with(without)


@pytest.mark.parametrize("demo", [d for d in DEMOS.values() if d.is_display], ids=lambda d: d.name)
def test_each_option_of_a_demo_changes_its_display(demo):
    given = demo.defaults | {"size": 256, "noise": 1.0}
    given |= {"sides": 4} if "sides" in given else {}  # an odd number cannot alternate
    image = demo.function(**given).image
    for name, value in given.items():
        other = {bool: not value, str: "disc"}.get(type(value))
        if other is None:
            other = value + 1 if isinstance(value, int) else 0.8 * value or 10.0
        assert not np.array_equal(demo.function(**given | {name: other}).image, image), name


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("segmnt a.png", "segment`?"),
        ("a.png", "segment a.png`?"),
        ("demo kanizsa", "demo kanizsa-triangle` or"),
        ("segment a.png -o result.png", "it names a folder"),
        ("segment a.png --out=", "the name is empty"),
        ("segment a.png ''", "an input's name is empty"),
        ("segment a.png -o a.png/out", ": not a directory"),
        ("cortex metric a.png --bank gone.npy", "Error: gone.npy: no such file"),
        ("kernel -o kernel.pdf", "it names a folder"),
        ("segment a.png --pixel-size-um 0,65", "not a valid number"),
        ("segment a.png --top 2.5", "not a valid whole number"),
        ("segment a.png --method clustering --units 5000", "not in the range"),
        ("segment a.png --angles degrees", "--angles is for tables of points"),
        ("segment points.csv --restore", "--restore is for images"),
        ("segment points.csv --features edges", "--features is for images"),
        ("segment points.csv --page 2", "--page is for images"),
        ("cortex metric a.png --bank b.npy --wavelength 8", "which --bank replaces"),
        ("cortex cells .", "a folder, where one file is needed"),
    ],
)
def test_a_mistake_is_explained_before_any_work(line, message):
    run = vgroup(*shlex.split(line))
    assert run.exit_code
    assert message in run.stderr
    assert sorted(os.listdir()) == ["a.png", "points.csv"]


def test_a_tilde_that_the_shell_left_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(save(tmp_path / "home/b.png").parent))
    assert vgroup("segment", "~/*.png", "--out=~/results").exit_code == 0
    assert (tmp_path / "home/results/b/units.csv").exists()


def test_images_and_tables_together_take_the_options_of_both():
    words = "segment a.png points.csv --angles degrees --features mask --jobs 1"
    assert vgroup(*words.split()).exit_code == 0


def test_the_hint_for_dask_names_no_package_of_ours(monkeypatch):
    """There is no vgroup on PyPI, where a stranger could put one."""
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert 'pip install ".[cluster]"' in vgroup("segment", "a.png", "--scheduler", "unused").stderr


def test_a_reader_that_has_left_is_no_error_to_print():
    reading, writing = os.pipe()
    os.close(reading)
    run = subprocess.run([*VGROUP, "demo"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert run.stderr == b""


@pytest.mark.parametrize(
    ("line", "spared"),
    [
        ("--help", "numpy grouping.batch"),
        *((f"{name} --help", "numpy") for name in subcommands(main)),
        ("segment a.png", "matplotlib skimage pydicom psutil torch grouping.io.models"),
    ],
)
def test_a_command_imports_only_what_it_needs(line, spared):
    script = f"import atexit, sys; atexit.register(lambda: print(*sys.modules)); {VGROUP[2]}"
    run = subprocess.run([sys.executable, "-c", script, *line.split()], capture_output=True)
    loaded = run.stdout.decode().splitlines()[-1].split()
    assert (run.returncode, "click" in loaded) == (0, True)
    assert set(spared.split()).isdisjoint(loaded)


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("ve", ["vessels"]),
        ("demo kanizsa-s", ["kanizsa-square"]),
        ("demo ehrenstein --li", ["--lines"]),
        ("demo abutting-grating --border d", ["disc"]),
        ("cortex re", ["restore", "retinotopy"]),
        ("segment --kernel s", ["sub-riemannian"]),
        ("segment --model gone.npz -o out.png --ex", ["--explain"]),
    ],
)
def test_completion_offers(line, offered):
    *before, word = line.split()
    found = ShellComplete(main, {}, "vgroup", "_VGROUP_COMPLETE").get_completions(before, word)
    assert [item.value for item in found] == offered


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("bash"), reason="no recent bash")
def test_the_manuals_line_sets_up_completion_in_bash():
    line = 'eval "$(_VGROUP_COMPLETE=bash_source vgroup)"'
    assert line in (Path(__file__).parents[1] / "docs/commands.md").read_text(encoding="utf-8")
    tab = 'COMP_WORDS=(vgroup seg) COMP_CWORD=1; _vgroup_completion vgroup; echo "${COMPREPLY[@]}"'
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    run = subprocess.run(
        ["bash", "-c", f"{line}; {tab}"], env=os.environ | {"PATH": path}, capture_output=True
    )
    assert run.stdout == b"segment\n"

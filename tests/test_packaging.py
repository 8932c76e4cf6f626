"""An installed copy holds all that the checkout does, and asks for the libraries that it uses."""

import ast
import re
import sys
from configparser import ConfigParser
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]
SETUP = ConfigParser()
SETUP.read(ROOT / "setup.cfg")
FILES = [
    path
    for path in (ROOT / "grouping").rglob("[!.]*")
    if path.is_file() and "__pycache__" not in path.parts
]


def named(requirements):
    return set(re.findall(r"^[\w-]+", requirements.lower(), re.M))


def libraries_used(paths):
    """The distributions that these files import, or read a data file of."""
    modules = set()
    for path in paths:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            match node:
                case ast.Import(names=names):
                    modules |= {alias.name for alias in names}
                case ast.ImportFrom(module=name, level=0):
                    modules.add(name)
                case ast.Call(func=ast.Name(id="files"), args=[ast.Constant(value=name)]):
                    modules.add(name)
    own = {path.stem for path in [*ROOT.iterdir(), *ROOT.glob("tests/*.py")]}
    tops = {name.split(".")[0] for name in modules} - sys.stdlib_module_names - own
    homes = packages_distributions()
    return {homes.get(top, [top])[0].lower() for top in tops}


def test_every_folder_is_a_package():
    """An editable install finds a folder without `__init__.py`, but a wheel leaves it out."""
    assert [path for path in FILES if not path.with_name("__init__.py").exists()] == []


def test_every_other_file_is_package_data():
    patterns = ["*.py", *SETUP["options.package_data"]["*"].split(", ")]
    assert [path for path in FILES if not any(map(path.match, patterns))] == []


def test_the_requirements_are_what_the_package_uses():
    extras = SETUP["options.extras_require"]
    declared = named(SETUP["options"]["install_requires"] + extras["cluster"] + extras["learn"])
    used = libraries_used(path for path in FILES if path.suffix == ".py")
    assert used == declared


def test_the_extras_cover_the_tests_and_benchmarks():
    lists = [SETUP["options"]["install_requires"], *SETUP["options.extras_require"].values()]
    folders = ("tests", "benchmarks", "docs", "samples", "training")
    used = libraries_used(path for folder in folders for path in (ROOT / folder).rglob("*.py"))
    assert used <= named("\n".join(lists))

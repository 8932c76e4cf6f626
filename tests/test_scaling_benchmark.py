from click.testing import CliRunner

from benchmarks import scaling
from benchmarks.scaling_inputs import PICTURES


def test_a_function_and_a_command_are_timed_at_each_size():
    words = ["--sides", "64", "96", "128", "(), tiny", "help"]
    output = CliRunner().invoke(scaling.main, words, catch_exceptions=False).output
    assert output.count("MiB") == 4 and "failed" not in output


def test_every_picture_has_the_size_asked_for():
    assert {draw(300).shape[:2] for draw in PICTURES.values()} == {(300, 300)}

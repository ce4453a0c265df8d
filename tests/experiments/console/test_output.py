import json
import sys

import numpy as np
import pandas as pd
import pytest

from experiments.console import output

WORDS = [f"word{number}" for number in range(60)]
FRAME = pd.DataFrame(
    {
        "question": ["\x1b[2Jox\nx", "東京"],
        "estimate": [1234567.8, np.nan],
        "note": [" ".join(WORDS), ""],
        **{f"detail_number_{number}": [np.inf, 0.123456789] for number in range(9)},
    }
)


@pytest.mark.parametrize("width", [80, 120])
def test_a_table_fits_the_screen_with_nothing_cut_off(capsys, monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    output.print_frame(FRAME, "table")
    printed = capsys.readouterr().out
    assert max(map(len, printed.splitlines())) <= width
    assert {*WORDS, "1234568", r"\x1b[2Jox\nx"} <= set(printed.split())
    assert printed.count("0.123457") == 9
    assert "\x1b" not in printed


def test_json_is_valid_and_exact(capsys):
    output.print_frame(FRAME, "json")
    first, second = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
    assert first["question"] == "\x1b[2Jox\nx"
    assert first["detail_number_0"] is second["estimate"] is None


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_on_a_terminal_only(capsys, monkeypatch, terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setattr(output, "_QUIET_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")
    with output.progress() as listen:
        listen("Running [median]", 0.5)
    printed = capsys.readouterr()
    assert ("Running [median]" in printed.err) == terminal
    assert not printed.out

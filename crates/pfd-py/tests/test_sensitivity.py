import math
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow.csv
import pytest

import pfd

KEYS = {"response.movable": ["income", "years_employed"]}


@pytest.mark.parametrize("read", [str, Path, pd.read_csv, pl.read_csv, pl.scan_csv, pyarrow.csv.read_csv])
def test_every_form_of_a_log_gives_what_the_command_line_does(read, bench):
    plain = pfd.estimate_sensitivity(read("prices.csv"))
    assert plain["agents"] == bench("sensitivity", "prices.csv")["agents"]

    Path("loans.toml").write_text("problem.source = 'loans.csv'\nresponse.movable = ['income', 'years_employed']")
    expected = bench("sensitivity", "applications.csv", "--experiment", "loans.toml")
    for found in (
        pfd.estimate_sensitivity(read("applications.csv"), "loans.toml"),
        pfd.estimate_sensitivity(read("applications.csv"), overrides=KEYS, data=pd.read_csv("loans.csv")),
    ):
        assert (list(found.interval), found.notes) == (pytest.approx(expected["interval"]), expected["notes"])


def test_the_estimate_is_least_squares_in_standard_deviations():
    loans, log = pd.read_csv("loans.csv"), pd.read_csv("applications.csv")
    log.loc[::7, "income"] = np.nan
    found = pfd.estimate_sensitivity(log, KEYS | {"problem.test_share": 0, "network.agents": 2}, data=loans)
    columns = loans[["income", "years_employed"]]
    deviations = columns.fillna(columns.mean()).std(ddof=0).to_numpy()
    for agent, rows in log.dropna().groupby("agent"):
        theta = rows[["coefficient_income", "coefficient_years_employed"]].to_numpy() * deviations
        theta -= theta.mean(axis=0)
        slope = (theta * rows[["income", "years_employed"]].to_numpy() / deviations).sum() / (theta**2).sum()
        assert found.by_agent[agent] == pytest.approx(abs(slope))
    assert repr(pickle.loads(pickle.dumps(found))) == repr(found)


def test_an_interval_may_have_no_upper_end():
    line = np.arange(6.0)
    log = {"agent": ["a"] * 6, "theta_0": line, "theta_1": line, "z": [0, 1, 2, 3, 4, 6]}
    assert pfd.estimate_sensitivity(log).interval[1] == math.inf


@pytest.mark.parametrize(
    ("log", "arguments", "message"),
    [
        ("absent.csv", {}, "absent.csv"),
        ([1, 2, 3], {}, "`log` must be"),
        ({"agent": [0, 0], "theta": [1, np.nan], "z": [1, 2]}, {}, r"line 2, column 2 \(`theta`\)"),
        ({"agent": [0, 0], "theta": [1], "z": [1, 2]}, {}, "column 2"),
        ("prices.csv", {"experiment": "spam"}, "`theta_0` to `theta_"),
        ("prices.csv", {"overrides": KEYS}, "need an `experiment`"),
    ],
)
def test_bad_input_is_refused(log, arguments, message):
    with pytest.raises(pfd.InputError, match=message):
        pfd.estimate_sensitivity(log, **arguments)

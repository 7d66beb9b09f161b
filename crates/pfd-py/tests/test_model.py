"""The model that comes out: against scikit-learn, the command line, and itself after saving."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import StandardScaler

import pfd

pytestmark = pytest.mark.filterwarnings("ignore::pfd.ExperimentWarning")

ROWS, L2 = 160, 0.05
RNG = np.random.default_rng(1)
LOANS = pd.DataFrame(
    {
        "income": RNG.normal(5000, 900, ROWS).round(),
        "debt": RNG.gamma(2, 0.1, ROWS).round(3),
        "region": RNG.choice(["east", "north", "west"], ROWS),
    }
)
MERIT = (LOANS["income"] - 5000) / 900 - 5 * LOANS["debt"] + (LOANS["region"] == "west") + RNG.normal(size=ROWS)
LOANS["repaid"] = np.where(MERIT > -0.5, "yes", "no")
LOANS.loc[::9, "income"] = np.nan
NEW = pd.DataFrame(
    {"region": ["north", "south", None], "note": [[1], [2], []], "debt": 0.1, "income": [None, 4e3, 6e3]}
)
KEYS = {
    "iterations": 600,
    "network.agents": 2,
    "response.sensitivity": 0,
    "problem.l2": L2,
    "problem.split": "interleaved",
    "algorithm": {"kind": "centralized", "batch": "full", "step": 1.5},
}
QUICK = KEYS | {"iterations": 20}
IS_TEST = np.arange(ROWS) % 4 == 3


@pytest.fixture(scope="module")
def result():
    return pfd.run(KEYS, data=LOANS)


def reference(labels):
    """scikit-learn on the same split, and all rows as it sees them."""
    numbers = LOANS[["income", "debt"]].fillna(LOANS["income"][~IS_TEST].mean())
    scaler = StandardScaler().fit(numbers[~IS_TEST])
    x = np.hstack([scaler.transform(numbers), pd.get_dummies(LOANS["region"])])
    fitted = LogisticRegression(C=1 / (L2 * np.sum(~IS_TEST)), tol=1e-12).fit(x[~IS_TEST], labels[~IS_TEST])
    slopes = fitted.coef_ / [*scaler.scale_, 1, 1, 1]
    return fitted, x, slopes, fitted.intercept_ - slopes[:, :2] @ scaler.mean_


def test_two_classes_match_scikit_learn(result):
    fitted, x, slopes, intercept = reference(LOANS["repaid"])
    for model in [result.model, result.analysis.model, pfd.analyze(KEYS, data=LOANS).model_at("optimum")]:
        assert list(model.coefficients) == ["income", "debt", "region=east", "region=north", "region=west"]
        np.testing.assert_allclose(list(model.coefficients.values()), slopes[0], rtol=1e-5)
        np.testing.assert_allclose(model.intercept, intercept[0], rtol=1e-5)
        np.testing.assert_allclose(model.predict_proba(LOANS), fitted.predict_proba(x), atol=1e-6)
        np.testing.assert_allclose(model.decision_function(LOANS), fitted.decision_function(x), atol=1e-5)
        assert model.predict(LOANS).tolist() == fitted.predict(x).tolist()
    auc = roc_auc_score(LOANS["repaid"][IS_TEST], fitted.decision_function(x[IS_TEST]))
    assert result.runs[0].metrics["test_auc"] == pytest.approx(auc, abs=1e-12)


def test_many_classes_match_scikit_learn():
    grades = pd.Series(np.digitize(MERIT, [-1.5, 0]) * 10)
    fitted, x, slopes, intercept = reference(grades)
    model = pfd.run(KEYS, data=(LOANS.drop(columns="repaid"), grades), loss="softmax").model
    np.testing.assert_allclose(np.transpose(list(model.coefficients.values())), slopes, atol=1e-5)
    np.testing.assert_allclose(model.intercept, intercept, atol=1e-5)
    np.testing.assert_allclose(model.predict_proba(LOANS), fitted.predict_proba(x), atol=1e-6)
    assert model.predict(LOANS).tolist() == fitted.predict(x).tolist()


def test_hidden_layers_predict_as_their_parameters_say():
    x = RNG.normal(size=(40, 2))
    keys = QUICK | {"model.hidden": [3], "problem.standardize": False, "problem.threshold": 0.4}
    model = pfd.run(keys, data=(x, x.prod(axis=1) > 0)).model
    inner, biases, outer, bias = np.split(model.theta, [6, 9, 12])
    p = 1 / (1 + np.exp(-(np.tanh(x @ inner.reshape(3, 2).T + biases) @ outer + bias)))
    np.testing.assert_allclose(model.predict_proba(x)[:, 1], p)
    assert model.predict(x).tolist() == (p > 0.4).tolist() and not hasattr(model, "coefficients")


def test_every_kind_of_table_and_the_command_line_agree(result, bench):
    model, plain = result.model, NEW.drop(columns="note")
    weights, train = model.coefficients, LOANS[~IS_TEST]
    anywhere = sum(weights[f"region={name}"] * share for name, share in train["region"].value_counts(True).items())
    by_hand = np.array([train["income"].mean(), 4e3, 6e3]) * weights["income"] + 0.1 * weights["debt"]
    scores = model.decision_function(NEW)
    np.testing.assert_allclose(scores, by_hand + [weights["region=north"], anywhere, anywhere] + model.intercept)
    in_order = NEW[["income", "debt", "region"]].to_numpy()
    for table in [pl.from_pandas(NEW), pa.table(NEW), NEW.to_dict("records"), in_order, pd.DataFrame(in_order)]:
        assert model.decision_function(table).tolist() == scores.tolist()
    assert model.decision_function(plain.iloc[1]) == model.decision_function(dict(plain.iloc[1])) == scores[1]

    result.save("out")
    plain.to_csv("new.csv", index=False)
    plain.to_parquet("new.parquet")
    for file in ["new.csv", "new.parquet"]:
        printed = bench("predict", "out", file)
        assert printed["score"] == scores.tolist() and printed["prediction"] == model.predict(NEW).tolist()
        assert printed["probability"] == model.predict_proba(NEW)[:, 1].tolist()
    with pytest.raises(pfd.InputError, match="lacks `debt`"):
        model.predict(NEW.drop(columns="debt"))
    with pytest.raises(pfd.InputError, match="2 columns without names"):
        model.predict(np.zeros((3, 2)))


def test_a_model_survives_saving_and_pickling(result):
    result.save("out")
    result.model.save("one.json")
    copies = [pickle.loads(pickle.dumps(kept)) for kept in [result.model, result, result.runs[0]]]
    for copy in [pfd.Model.load("one.json"), pfd.Model.load("out"), pfd.load("out"), *copies]:
        model = getattr(copy, "model", copy)
        assert model.predict_proba(NEW).tolist() == result.model.predict_proba(NEW).tolist()
    assert pickle.loads(pickle.dumps(result.analysis)).model.theta.tolist() == result.analysis.theta.tolist()


@pytest.mark.parametrize("pair", [(0, 1), (-1.0, 1.0), (False, True), ("01", "02"), ("False", "True"), ("a", "b")])
def test_labels_come_back_with_their_type(pair):
    x, y = np.arange(20.0)[:, None], np.repeat(pair, 10)
    columns = {"x": x[:, 0], "y": y}
    for data in [(x, y), pl.LazyFrame(columns), pa.table(columns).to_reader()]:
        model = pickle.loads(pickle.dumps(pfd.run(QUICK, data=data))).model
        predicted = model.predict(x[[0, -1]]).tolist()
        assert predicted == list(pair) and [type(label) for label in predicted] == [type(label) for label in pair]


def test_nothing_is_guessed():
    keys = QUICK | {"iterations": 200, "sweep": {"algorithm.step": [1, 1000]}}
    sweep = pfd.run(keys, data=LOANS, out="out")
    assert [run.model is None for run in sweep.runs] == [False, True]
    assert pfd.Model.load("out", case={"algorithm.step": 1}).theta.tolist() == sweep.runs[0].theta.tolist()
    for attempt, words in [
        (lambda: sweep.model, "2 runs"),
        (lambda: pfd.Model.load("out"), "2 models"),
        (lambda: pfd.Model.load("out", case={"step": 1000}), "diverged"),
        (lambda: pfd.run("gaussian", {"iterations": 1}).model, "on a table"),
    ]:
        with pytest.raises(pfd.InputError, match=words):
            attempt()


def test_test_rows_from_a_frame_give_what_the_same_split_gives(result):
    train, test = LOANS[~IS_TEST], LOANS[IS_TEST]
    pairs = [(part.drop(columns="repaid"), part["repaid"].rename(name)) for part, name in [(train, "a"), (test, "b")]]
    for data, source in [(train, test.iloc[:, ::-1]), pairs]:
        apart = pfd.run(KEYS, {"problem.test_source": source}, data=data)
        assert apart.runs[0].metrics == result.runs[0].metrics


def test_sparse_and_dense_rows_are_scored_alike():
    x = sparse.random(120, 200, density=0.03, random_state=0, format="csr")
    y = np.asarray(x[:, :100].sum(axis=1) > x[:, 100:].sum(axis=1)).ravel()
    keys = QUICK | {"response.sensitivity": 0.01, "algorithm.step": 0.1}
    results = [pfd.run(keys, {"problem.test_source": (rows, y)}, data=(x, y)) for rows in [x, x.toarray()]]
    assert results[0].runs[0].metrics == pytest.approx(results[1].runs[0].metrics)
    model = results[0].model
    by_hand = x @ np.array(list(model.coefficients.values())) + model.intercept
    for rows in [x, x.todok(), x.toarray()]:
        np.testing.assert_allclose(model.decision_function(rows), by_hand, atol=1e-9)


def test_a_stepwise_learns_from_frames_what_a_run_learns_from_the_table():
    keys = {"network.agents": 2, "problem.l2": L2, "algorithm.step": 0.5}
    whole = {"iterations": 5, "response.sensitivity": 0, "algorithm.batch": "full", "problem.test_share": 0}
    expected = pfd.run(keys | whole | {"problem.split": "interleaved"}, data=LOANS)
    learner = pfd.Stepwise(keys, data=LOANS)
    with pytest.raises(pfd.InputError, match="iteration 1, agent `1`.*lacks `repaid`"):
        learner.observe([LOANS, NEW])
    for _ in range(5):
        learner.observe({1: pl.from_pandas(LOANS[1::2]), 0: LOANS[::2].iloc[:, ::-1]})
    np.testing.assert_allclose(learner.decisions, expected.decisions, atol=1e-12)
    np.testing.assert_allclose(learner.model.predict_proba(NEW), expected.model.predict_proba(NEW))

    before, outcomes = learner.checkpoint(), []
    for rows in [LOANS[:2], LOANS[1::-1], pa.table(LOANS[:2]), [LOANS.iloc[0], dict(LOANS.iloc[1])]]:
        learner.restore(before)
        learner.observe(rows)
        outcomes.append(learner.decisions.tolist())
    assert outcomes == outcomes[:1] * 4
    learner.observe([None, LOANS[:0]])
    assert learner.iteration == 7


def test_a_stepwise_takes_many_classes_and_hidden_layers():
    data = LOANS.drop(columns="repaid")
    keys = {"network.agents": 2, "algorithm.step": 0.5, "problem.label": "region", "model.hidden": [3]}
    whole = {"iterations": 3, "response.sensitivity": 0, "algorithm.batch": "full", "problem.test_share": 0}
    expected = pfd.run(keys | whole | {"problem.split": "interleaved"}, data=data)
    learner = pfd.Stepwise(keys, data=data)
    for _ in range(3):
        learner.observe([data[::2], data[1::2]])
    np.testing.assert_allclose(learner.model.predict_proba(NEW), expected.model.predict_proba(NEW))
    with pytest.raises(pfd.InputError, match="`south`"):
        learner.observe([data, NEW])

"""Weights, test metrics and groups, against scikit-learn."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

import pfd

ROWS, L2 = 400, 0.05
RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "income": RNG.normal(size=ROWS),
        "late": RNG.poisson(1, ROWS),
        "exposure": RNG.integers(0, 4, ROWS),
        "region": RNG.choice(["north", "=south", None], ROWS),
    }
)
TABLE["default"] = (TABLE.late - TABLE.income + RNG.normal(size=ROWS) > 2).astype(int)
TRAIN, TEST = TABLE[TABLE.index % 4 != 3], TABLE[TABLE.index % 4 == 3]
FEATURES = ["income", "late"]
KEYS = {
    "network.agents": 1,
    "response.sensitivity": 0,
    "problem": {
        "label": "default",
        "features": FEATURES,
        "groups": "region",
        "split": "interleaved",
        "standardize": False,
        "l2": L2,
    },
}


@pytest.mark.parametrize("weights", ["exposure", "balanced"])
def test_weighted_fits_and_their_metrics_are_those_of_scikit_learn(weights):
    analysis = pfd.analyze(KEYS, {"problem.row_weights": weights, "problem.threshold": 0.3}, data=TABLE)
    given = weights == "exposure"
    total = TRAIN.exposure.sum() if given else len(TRAIN)
    model = LogisticRegression(C=1 / (L2 * total), class_weight=None if given else "balanced", tol=1e-10)
    model.fit(TRAIN[FEATURES], TRAIN.default, sample_weight=TRAIN.exposure if given else None)
    assert analysis.theta == pytest.approx([*model.coef_[0], *model.intercept_], abs=1e-5)

    groups = analysis.to_pandas("groups")
    assert list(groups.by) == ["all", "agent", "group", "group", "group"]
    for group in groups.itertuples():
        is_own = TEST.region.isna() if pd.isna(group.value) else TEST.region == group.value
        rows = TEST[is_own] if group.by == "group" else TEST
        p, counts = model.predict_proba(rows[FEATURES])[:, 1], rows.exposure if given else None
        expected = [
            metrics.accuracy_score(rows.default, p > 0.3, sample_weight=counts),
            metrics.roc_auc_score(rows.default, p, sample_weight=counts),
            metrics.log_loss(rows.default, p, sample_weight=counts),
            np.average(p > 0.3, weights=counts),
        ]
        found = [group.test_accuracy, group.test_auc, group.test_log_loss, group.predicted_positive_share]
        assert found == pytest.approx(expected, abs=1e-5)


def test_many_classes_have_accuracy_and_log_loss():
    table = TABLE.assign(default=np.array(["a", "b", "c"])[TABLE.late.clip(0, 2) * (TABLE.income > -1)])
    overall = pfd.analyze(KEYS, data=table).to_pandas("groups").iloc[0]
    train, test = table.loc[TRAIN.index], table.loc[TEST.index]
    model = LogisticRegression(C=1 / (L2 * len(train)), tol=1e-10).fit(train[FEATURES], train.default)
    assert overall.test_accuracy == pytest.approx(model.score(test[FEATURES], test.default))
    assert overall.test_log_loss == pytest.approx(metrics.log_loss(test.default, model.predict_proba(test[FEATURES])))
    assert overall.test_accuracy_baseline == pytest.approx((test.default == train.default.mode()[0]).mean())
    assert "test_auc" not in overall


def test_a_run_says_when_it_is_no_better_than_the_trivial_model_and_who_leaves_the_range():
    keys = {"iterations": 300, "response.sensitivity": 0.5, "response.reacting": "negatives", "response.wanted": 0}
    keys |= {"problem.threshold": 0.9999, "algorithm.batch": "full"}
    result = pfd.run(KEYS, keys, data=TABLE)
    trivial = f"{100 * (1 - TEST.default.mean()):.2f}%"
    said = " ".join(str(result).split())
    assert f"no better than always predicting `0`: {trivial} against {trivial}" in said
    assert 'response.limits = "observed"' in said
    assert "the AUC on test cases" in result._repr_html_()

    late = result.to_pandas("moves").set_index("feature").loc["late"]
    assert late.median_distance == pytest.approx(0.5 * result.theta[1])
    assert late.outside_share == pytest.approx(((TRAIN.late < late.median_distance) & (TRAIN.default == 0)).mean())

    result.save("saved")
    stored, groups = pd.read_csv("saved/groups.csv"), pickle.loads(pickle.dumps(result)).to_pandas("groups")
    assert set(stored.columns) == set(groups.columns) and "'=south" in list(stored.value)
    assert list(stored.test_log_loss_static_model) == pytest.approx(list(groups.test_log_loss_static_model))

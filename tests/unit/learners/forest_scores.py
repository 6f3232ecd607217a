"""Prints scikit-learn's scores for forest_test.cpp, each the mean of five seeds: forest_scores.py adult.data"""

import sys

import numpy
import pandas
from sklearn import ensemble, metrics

TRAIN_ROWS = 4500
table = pandas.read_csv(sys.argv[1], header=None, skipinitialspace=True, na_values="?", nrows=6000)
for column in table.select_dtypes(object):
    table[column] = table[column].astype("category").cat.codes.replace(-1, numpy.nan)


def scores(name, label, seed):
    x, y = table.drop(columns=label).to_numpy(), table[label].to_numpy()
    family = "RandomForest" if name.startswith("Random") else "ExtraTrees"
    options = {"n_estimators": 100, "bootstrap": True, "oob_score": True, "random_state": seed}
    if name.endswith("MSE"):
        forest = getattr(ensemble, family + "Regressor")(**options).fit(x[:TRAIN_ROWS], y[:TRAIN_ROWS])
        return forest.score(x[TRAIN_ROWS:], y[TRAIN_ROWS:]), forest.oob_score_
    criterion = "gini" if name.endswith("Gini") else "entropy"
    forest = getattr(ensemble, family + "Classifier")(criterion=criterion, **options)
    forest.fit(x[:TRAIN_ROWS], y[:TRAIN_ROWS])
    pairs = (y[TRAIN_ROWS:], forest.predict_proba(x[TRAIN_ROWS:])), (y[:TRAIN_ROWS], forest.oob_decision_function_)
    return [metrics.roc_auc_score(y, p[:, 1] if p.shape[1] == 2 else p, multi_class="ovr") for y, p in pairs]


# Income has two classes and the relationship six, and age is a number.
INCOME, RELATIONSHIP, AGE = 14, 7, 0
for name, label in [
    ("RandomForestGini", INCOME),
    ("RandomForestEntr", RELATIONSHIP),
    ("ExtraTreesGini", RELATIONSHIP),
    ("ExtraTreesEntr", INCOME),
    ("RandomForestMSE", AGE),
    ("ExtraTreesMSE", AGE),
]:
    held_out, out_of_bag = numpy.mean([scores(name, label, seed) for seed in range(5)], axis=0)
    print(f'{{"{name}", "c{label + 1}", {held_out:.4f}, {out_of_bag:.4f}}},')

"""Trains XGBoost on Adult's parts as `rt boost` does, in one process or with xgboost.dask, and prints its accuracy.

Usage: xgboost_adult.py PATTERN TEST ROUNDS CPUS [WORKERS]
"""

import glob
import json
import sys

import pandas as pd
import xgboost

LABEL = "income"
READING = {"skipinitialspace": True, "na_values": "?"}
PARAMETERS = {"objective": "binary:logistic", "tree_method": "hist", "learning_rate": 0.1}


def split(rows):
    return rows.drop(columns=LABEL), rows[LABEL] == ">50K"


def in_one_process(pattern, rounds, cpus):
    features, labels = split(pd.concat(pd.read_csv(path, **READING) for path in sorted(glob.glob(pattern))))
    features = features.astype({name: "category" for name in features.select_dtypes(exclude="number")})
    matrix = xgboost.QuantileDMatrix(features, labels, enable_categorical=True)
    return xgboost.train(PARAMETERS | {"nthread": cpus}, matrix, rounds), features.dtypes


def with_dask(pattern, rounds, cpus, workers):
    # The one process is not to pay for these imports.
    import dask.dataframe
    import distributed
    from xgboost import dask as xgboost_dask

    # XGBoost cannot read categories that are Arrow's strings.
    dask.config.set({"dataframe.convert-string": False})
    with distributed.LocalCluster(n_workers=workers, threads_per_worker=max(1, cpus // workers), host="127.0.0.1",
                                  dashboard_address=None) as cluster, distributed.Client(cluster) as client:
        features, labels = split(dask.dataframe.read_csv(pattern, **READING).persist())
        features = features.categorize()
        matrix = xgboost_dask.DaskQuantileDMatrix(client, features, labels, enable_categorical=True)
        return xgboost_dask.train(client, PARAMETERS, matrix, rounds)["booster"], features.dtypes


def main():
    pattern, test, *numbers = sys.argv[1:]
    booster, types = (with_dask if len(numbers) == 3 else in_one_process)(pattern, *map(int, numbers))
    features, labels = split(pd.read_csv(test, **READING))
    guesses = booster.inplace_predict(features.astype(types)) > 0.5
    print(json.dumps({"score": float((guesses == labels).mean())}))


if __name__ == "__main__":
    main()

"""AutoGluon's side of tests/bench/tabular.py: eight folds, no stacking. Each step is a process of its own.

fit      trains on a table and saves the predictor
predict  loads the predictor and prints its prediction for each row of a table
score    prints every model's validation and test score as JSON, in the shape of `rt train --json`
"""

import argparse
import json
import logging
import sys

import pandas as pd
from autogluon.tabular import TabularPredictor
from autogluon.tabular.configs.hyperparameter_configs import get_hyperparameter_config

FOLDS = 8


def fit(options: argparse.Namespace) -> None:
    """With one CPU the folds are fitted in this process; with more, side by side on a local Ray."""
    defaults = get_hyperparameter_config("default")
    families = options.models.split(",")
    on_ray = options.cpus > 1
    if on_ray:
        import ray

        ray.init(address="local", num_cpus=options.cpus, _node_ip_address="127.0.0.1", include_dashboard=False,
                 log_to_driver=False, logging_level=logging.ERROR)
    predictor = TabularPredictor(options.label, path=options.folder).fit(
        pd.read_csv(options.table), hyperparameters={family: defaults[family] for family in families},
        num_bag_folds=FOLDS, num_bag_sets=1, num_stack_levels=0, num_cpus=options.cpus, num_gpus=0,
        ag_args_fit=None if on_ray else {"num_cpus": 1},
        ag_args_ensemble={"fold_fitting_strategy": "parallel_local" if on_ray else "sequential_local"})
    if failed := list(predictor.model_failures().get("model", [])):
        sys.exit(f"error: AutoGluon could not train {', '.join(failed)}")


def predict(options: argparse.Namespace) -> None:
    TabularPredictor.load(options.folder).predict(pd.read_csv(options.table)).to_csv(sys.stdout, index=False)


def score(options: argparse.Namespace) -> None:
    predictor = TabularPredictor.load(options.folder)
    # AutoGluon negates errors, so that higher is always better.
    sign = 1 if predictor.eval_metric.greater_is_better_internal else -1
    board = predictor.leaderboard(pd.read_csv(options.table)).sort_values("score_val", ascending=False)
    rows = [{"model": row.model.split("_")[0], "score_val": sign * row.score_val, "score_test": sign * row.score_test,
             "fit_seconds": row.fit_time_marginal} for row in board.itertuples()]
    metric = predictor.eval_metric.name.replace("root_mean_squared_error", "rmse")
    print(json.dumps({"metric": metric, "leaderboard": rows}))


def main() -> None:
    steps = {"fit": fit, "predict": predict, "score": score}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("step", choices=steps)
    parser.add_argument("folder", help="the predictor")
    parser.add_argument("table")
    parser.add_argument("--label")
    parser.add_argument("--models", help="families, such as GBM,XGB")
    parser.add_argument("--cpus", type=int, default=2)
    options = parser.parse_args()
    steps[options.step](options)


if __name__ == "__main__":
    main()

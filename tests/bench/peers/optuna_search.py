"""Optuna's TPE on the functions of tests/unit/tuning/objectives.hpp: the median best of 100 trials over 30 seeds."""

import math
import statistics
import sys
import warnings

import optuna

SLOPES = [[10, 3, 17, 3.5, 1.7, 8], [0.05, 10, 17, 0.1, 8, 14], [3, 3.5, 1.7, 10, 17, 8], [17, 8, 0.05, 10, 0.1, 14]]
CENTRES = [[1312, 1696, 5569, 124, 8283, 5886], [2329, 4135, 8307, 3736, 1004, 9991],
           [2348, 1451, 3522, 2883, 3047, 6650], [4047, 8828, 8732, 5743, 1091, 381]]


def branin(trial):
    x, y = trial.suggest_float("x", -5, 10), trial.suggest_float("y", 0, 15)
    bowl = (y - 5.1 / (4 * math.pi**2) * x * x + 5 / math.pi * x - 6) ** 2
    return bowl + 10 * (1 - 1 / (8 * math.pi)) * math.cos(x) + 10 - 0.397887


def hartmann6(trial):
    point = [trial.suggest_float(f"x{i}", 0, 1) for i in range(6)]
    distances = [sum(a * (x - p / 1e4) ** 2 for a, x, p in zip(slope, point, centre)) for slope, centre in zip(SLOPES, CENTRES)]
    return 3.32237 - sum(depth * math.exp(-distance) for depth, distance in zip([1, 1.2, 3, 3.2], distances))


def mixed(trial):
    activations = {"relu": 0.1, "tanh": 0.3, "gelu": 0, "sigmoid": 0.6}
    is_sgd = trial.suggest_categorical("optimizer", ["sgd", "adam"]) == "sgd"
    return (0.3 * (math.log10(trial.suggest_float("lr", 1e-5, 1, log=True)) + (1.5 if is_sgd else 3)) ** 2
            + 0.05 * (trial.suggest_int("layers", 1, 8) - 5) ** 2
            + 0.1 * math.log2(trial.suggest_int("width", 8, 1024, log=True) / 128) ** 2
            + activations[trial.suggest_categorical("activation", list(activations))]
            + (2 * (trial.suggest_float("momentum", 0, 1) - 0.8) ** 2 if is_sgd else 0.1)
            + (0 if trial.suggest_categorical("norm", [False, True]) else 0.15))


def best(objective, seed):
    settings = {"multivariate": True, "group": True} if sys.argv[1:] == ["multivariate"] else {}
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed, **settings))
    study.optimize(objective, n_trials=100)
    return study.best_value


warnings.simplefilter("ignore")
optuna.logging.set_verbosity(optuna.logging.ERROR)
for function in (branin, hartmann6, mixed):
    print(f"{function.__name__}_regret {statistics.median(best(function, seed) for seed in range(30)):.5f}")

"""Compares `rt boost` on four parts of Adult with one process and with xgboost.dask. Each time is a whole command's.

`scripts/bench boosting` calls it.
"""

import argparse
import json
import statistics
import tempfile
from pathlib import Path

from tabular import RT, run

PEER = [".deps/peers/bin/python", "tests/bench/peers/xgboost_adult.py"]
HEADER = ("age,workclass,fnlwgt,education,education-num,marital-status,occupation,relationship,race,sex,"
          "capital-gain,capital-loss,hours-per-week,native-country,income")
PARTS = 4
ALONE = "XGBoost, one process"


def write_tables(folder: str) -> None:
    """Every fifth row is a test row."""
    rows = [line for line in Path(".deps/adult/adult.data").read_text().splitlines() if line]
    training = [row for index, row in enumerate(rows) if index % 5 != 4]
    tables = {f"{part}.part": training[part * len(training) // PARTS:(part + 1) * len(training) // PARTS]
              for part in range(PARTS)}
    for name, lines in (tables | {"test.csv": rows[4::5]}).items():
        Path(folder, name).write_text("\n".join([HEADER, *lines, ""]))


def commands(folder: str, options: argparse.Namespace) -> dict[str, list[str]]:
    parts, test, rounds, cpus = f"{folder}/*.part", f"{folder}/test.csv", str(options.trees), str(options.cpus)
    peer = [*PEER, parts, test, rounds, cpus]
    ours = [RT, "boost", parts, "--label", "income", "--test", test, "--rounds", rounds, "--num-cpus", cpus,
            "--out", f"{folder}/model", "--json", "--workers"]
    sides = {ALONE: peer, "rt boost, 1 worker": [*ours, "1"]}
    for workers in options.workers:
        sides[f"xgboost.dask, {workers} workers"] = [*peer, str(workers)]
        sides[f"rt boost, {workers} workers"] = [*ours, str(workers)]
    return sides


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench boosting", description=__doc__)
    parser.add_argument("--rounds", type=int, default=5, help="how often to run each side, after once untimed")
    parser.add_argument("--trees", type=int, default=100)
    parser.add_argument("--cpus", type=int, default=2)
    parser.add_argument("--workers", type=int, nargs="+", default=[2, PARTS])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        write_tables(folder)
        sides = commands(folder, options)
        scores = {side: json.loads(run(command, folder)[0].splitlines()[-1])["score"] for side, command in sides.items()}
        times: dict[str, list[float]] = {side: [] for side in sides}
        for _ in range(options.rounds):
            for side, command in sides.items():
                times[side].append(run(command, folder)[1])

    print(f"{'':<26}{'accuracy':>9}{'difference':>12}{'seconds':>9}{'spread':>14}{'sooner':>8}")
    for side, seconds in times.items():
        median = statistics.median(seconds)
        rival = times.get(side.replace("rt boost", "xgboost.dask")) if side.startswith("rt") else None
        spread = f"{min(seconds):.2f}-{max(seconds):.2f}"
        print(f"{side:<26}{scores[side]:>9.4f}{scores[side] - scores[ALONE]:>+12.4f}{median:>9.2f}{spread:>14}"
              + (f"{statistics.median(rival) / median:>7.1f}x" if rival else ""))


if __name__ == "__main__":
    main()

"""Ray Tune's rate of trials that report once, on two CPUs, once Ray has started. With `reuse` it keeps its actors."""

import os
import sys
import tempfile
import time

import ray
from ray import tune

reuses = sys.argv[1:] == ["reuse"]
trials = 300 if reuses else 20
os.environ["TUNE_DISABLE_AUTO_CALLBACK_LOGGERS"] = "1"
ray.init(num_cpus=2, include_dashboard=False, log_to_driver=False)
with tempfile.TemporaryDirectory() as folder:
    start = time.perf_counter()
    results = tune.Tuner(
        lambda config: tune.report({"score": config["x"]}),
        param_space={"x": tune.uniform(0, 1)},
        tune_config=tune.TuneConfig(metric="score", mode="max", num_samples=trials, reuse_actors=reuses),
        run_config=tune.RunConfig(storage_path=folder, verbose=0),
    ).fit()
    assert results.num_errors == 0
    print(f"empty_trials_per_s {trials / (time.perf_counter() - start):.3f}")

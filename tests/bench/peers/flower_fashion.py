"""The experiment of fashion_clients.py in Flower's simulation, with a client on each of two CPUs."""

import os
from typing import Any

os.environ |= {"FLWR_TELEMETRY_ENABLED": "0", "PYTHONPATH": os.path.dirname(os.path.abspath(__file__))}

import fashion_clients as task
import torch
from flwr.client import ClientApp, NumPyClient
from flwr.common import Context, ndarrays_to_parameters
from flwr.server import ServerApp, ServerAppComponents, ServerConfig
from flwr.server.strategy import FedAvg
from flwr.simulation import run_simulation


def weights_of(model: torch.nn.Module) -> list[Any]:
    return [weights.detach().numpy() for weights in model.parameters()]


def model_with(arrays: list[Any]) -> torch.nn.Module:
    model = task.make_model()
    for weights, array in zip(model.parameters(), arrays, strict=True):
        weights.data = torch.tensor(array)
    return model


class Client(NumPyClient):  # type: ignore[misc]
    def __init__(self, number: int) -> None:
        # A process reads the file once, and keeps it in the module.
        self.samples = task.of_client(task.read("train"), number)

    def fit(self, parameters: list[Any], config: object) -> tuple[list[Any], int, dict[str, float]]:
        model = model_with(parameters)
        task.train(model, self.samples)
        return weights_of(model), len(self.samples[1]), {}


def make_client(context: Context) -> Any:
    return Client(int(context.node_config["partition-id"])).to_client()


def main() -> None:
    scores = []

    def evaluate(number: int, arrays: list[Any], _: object) -> None:
        if number > 0 and number % task.TEST_EVERY == 0:
            scores.append(task.accuracy(model_with(arrays), task.read("t10k")))

    strategy = FedAvg(fraction_fit=task.PER_ROUND / task.CLIENTS, fraction_evaluate=0, min_available_clients=task.CLIENTS,
                      evaluate_fn=evaluate, initial_parameters=ndarrays_to_parameters(weights_of(task.make_model())))
    parts = ServerAppComponents(strategy=strategy, config=ServerConfig(num_rounds=task.ROUNDS))
    run_simulation(ServerApp(server_fn=lambda _: parts), ClientApp(make_client), task.CLIENTS,
                   backend_config={"client_resources": {"num_cpus": 1, "num_gpus": 0}, "init_args": {"num_cpus": 2}})
    print(f'{{"score": {scores[-1]}}}')


if __name__ == "__main__":
    main()

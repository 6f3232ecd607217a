"""The experiment of examples/federated/logistic.yaml in PyTorch. Run by itself, it is a plain loop over the clients."""

import functools
import gzip
import random
import sys

import numpy as np
import torch

FOLDER = "/usr/share/datasets/fashion-mnist"
CLIENTS, PER_ROUND, ROUNDS, TEST_EVERY, BATCH, RATE = 1000, 10, 100, 20, 10, 0.03
Samples = tuple[torch.Tensor, torch.Tensor]


@functools.cache
def read(name: str) -> Samples:
    def content(kind: str, skip: int) -> torch.Tensor:
        with gzip.open(f"{FOLDER}/{name}-{kind}-ubyte.gz") as file:
            return torch.from_numpy(np.frombuffer(file.read(), np.uint8, offset=skip).copy())

    return content("images-idx3", 16).reshape(-1, 784), content("labels-idx1", 8).long()


def of_client(samples: Samples, client: int) -> Samples:
    return samples[0][client::CLIENTS], samples[1][client::CLIENTS]


def make_model() -> torch.nn.Module:
    return torch.nn.Linear(784, 10)


def train(model: torch.nn.Module, samples: Samples) -> None:
    images, labels = samples[0] / 255, samples[1]
    optimizer = torch.optim.SGD(model.parameters(), lr=RATE)
    for batch in torch.randperm(len(labels)).split(BATCH):
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(model(images[batch]), labels[batch]).backward()
        optimizer.step()


def accuracy(model: torch.nn.Module, samples: Samples) -> float:
    with torch.no_grad():
        return float(model(samples[0] / 255).argmax(1).eq(samples[1]).float().mean())


def main() -> None:
    torch.set_num_threads(int(sys.argv[1]))
    training, test = read("train"), read("t10k")
    server, client = make_model(), make_model()
    for number in range(1, ROUNDS + 1):
        sums = [torch.zeros_like(weights) for weights in server.parameters()]
        for chosen in random.sample(range(CLIENTS), PER_ROUND):
            client.load_state_dict(server.state_dict())
            train(client, of_client(training, chosen))
            for total, weights in zip(sums, client.parameters(), strict=True):
                total += weights.detach()
        for total, weights in zip(sums, server.parameters(), strict=True):
            weights.data = total / PER_ROUND
        if number % TEST_EVERY == 0:
            score = accuracy(server, test)
    print(f'{{"score": {score}}}')


if __name__ == "__main__":
    main()

"""Makes files with PyTorch and h5py for command_test.cpp, and judges the models that rt has saved."""

import json
import sys

import h5py
import torch

torch.manual_seed(0)
SIZES = [3, 40, 11, 1, 25, 8]
SAMPLES = torch.randn(sum(SIZES), 5)
LABELS = SAMPLES[:, :3].argmax(1)


def make():
    users = {f"u{i}": pair for i, pair in enumerate(zip(SAMPLES.split(SIZES), LABELS.split(SIZES), strict=True))}
    with open("users.json", "w") as file:
        json.dump({"user_data": {name: {"x": x.tolist(), "y": y.tolist()} for name, (x, y) in users.items()}}, file)
    with h5py.File("users.hdf5", "w") as file:
        file["users"], file["num_samples"] = list(users), SIZES
        for name, (x, y) in users.items():
            file[f"user_data/{name}/x"], file[f"user_data_label/{name}"] = x.numpy(), y.numpy()
    torch.jit.script(torch.nn.Sequential(torch.nn.Linear(5, 8), torch.nn.Tanh(), torch.nn.Linear(8, 3))).save("first.pt")
    torch.jit.script(torch.nn.Sequential(torch.nn.Linear(5, 3), torch.nn.BatchNorm1d(3))).save("normed.pt")


def descend(model, samples, labels, steps, mu=0.0):
    starts = [weights.detach().clone() for weights in model.parameters()]
    optimizer = torch.optim.SGD(model.parameters(), lr=0.5)
    for _ in range(steps):
        optimizer.zero_grad()
        pull = sum((weights - start).square().sum() for weights, start in zip(model.parameters(), starts, strict=True))
        (torch.nn.functional.cross_entropy(model(samples), labels) + mu / 2 * pull).backward()
        optimizer.step()
    return flat(model)


def flat(model):
    return torch.nn.utils.parameters_to_vector(model.parameters()).detach()


def compare(wanted):
    got, first = flat(torch.jit.load("rt-federated/model.pt")), flat(torch.jit.load("first.pt"))
    print(json.dumps({"error": float((got - wanted).abs().max()), "moved": float((got - first).abs().max())}))


def central():
    compare(descend(torch.jit.load("first.pt"), SAMPLES, LABELS, 20))


def fedprox():
    pairs = zip(SAMPLES.split(SIZES), LABELS.split(SIZES), strict=True)
    compare(sum(descend(torch.jit.load("first.pt"), x, y, 5, mu=0.7) * len(y) for x, y in pairs) / sum(SIZES))


def shapes():
    print(json.dumps([list(tensor.shape) for tensor in torch.load("rt-federated/model.pt").values()]))


{"make": make, "central": central, "fedprox": fedprox, "shapes": shapes}[sys.argv[1]]()

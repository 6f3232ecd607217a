"""Prints reference.json: what dp-accounting 0.6, Opacus 1.6 and PyTorch make of the cases in arithmetic_test.cpp."""

import itertools
import json

import dp_accounting as dp
import torch
from opacus.accountants.analysis import rdp as opacus


def epsilon(is_poisson, share, noise, rounds):
    # Under Poisson sampling, dp-accounting leaves out the low orders at which its series is slow to converge.
    if is_poisson:
        orders = dp.rdp.rdp_privacy_accountant.DEFAULT_RDP_ORDERS
        spent = opacus.compute_rdp(q=share, noise_multiplier=noise, steps=rounds, orders=orders)
        return opacus.get_privacy_spent(orders=orders, rdp=spent, delta=1e-5)[0]
    accountant = dp.rdp.RdpAccountant(neighboring_relation=dp.NeighboringRelation.REPLACE_ONE)
    event = dp.SampledWithoutReplacementDpEvent(10000, round(10000 * share), dp.GaussianDpEvent(noise))
    return accountant.compose(event, rounds).get_epsilon(1e-5)


def stepped(kind, **more):
    weights = torch.tensor([1.0, -2.0, 0.5], requires_grad=True)
    optimizer = kind([weights], lr=0.1, weight_decay=0.01, **more)
    for step in range(1, 6):
        weights.grad = weights.detach() * 0.3 - 1 / step
        optimizer.step()
    return [round(weight, 6) for weight in weights.tolist()]


grid = itertools.product((False, True), (0.001, 0.01, 0.1, 1), (0.7, 1, 2, 5), (1, 100, 2000))
optim = torch.optim
print(json.dumps({"epsilons": [[*case, float(f"{epsilon(*case):.6g}")] for case in grid],
                  "steps": [stepped(optim.SGD, momentum=0.9), stepped(optim.Adam), stepped(optim.AdamW), stepped(optim.Adamax)]}))

"""pytorch-crf. It has no constraints, so a forbidden step scores -10,000, as is usual with it."""

import warnings

import torch
from torchcrf import CRF

warnings.filterwarnings("ignore", "where received a uint8")


def build(shape, emissions, transitions, start, end):
    tags = shape[-1]
    crf = CRF(tags, batch_first=True)
    weights = {"transitions": transitions.reshape(tags, tags), "start_transitions": start, "end_transitions": end}
    crf.load_state_dict({name: torch.from_numpy(array).clamp(min=-1e4) for name, array in weights.items()})
    return crf, torch.from_numpy(emissions).reshape(shape)


def loss(targets, **scores):
    crf, emissions = build(**scores)
    inputs = [emissions.requires_grad_(), crf.transitions, crf.start_transitions, crf.end_transitions]
    tags = torch.tensor(targets)
    mask = torch.ones_like(tags, dtype=torch.bool)

    def run():
        value = -crf(emissions, tags, mask)
        return value, *torch.autograd.grad(value, inputs)

    return run


def viterbi(**scores):
    crf, emissions = build(**scores)
    mask = torch.ones(emissions.shape[:2], dtype=torch.bool)
    return torch.inference_mode()(lambda: crf.decode(emissions, mask))

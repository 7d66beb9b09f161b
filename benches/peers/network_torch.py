"""The work of network.py in PyTorch, with all agents in each batched product, in float64 on one thread.

    python network_torch.py SPAMBASE_FILE [--iterations T]

The backward passes are written out, which spares autograd's overhead, and write into memory that is kept.
ATEN_CPU_CAPABILITY=avx2 and MKL_ENABLE_INSTRUCTIONS=AVX2 (or OPENBLAS_CORETYPE=Haswell) hold it to AVX2.
"""

import network_task
import torch
from network_task import AGENTS, BATCH, L2, ROWS, STEP, Layers, Task
from torch import Tensor

Parameters = list[tuple[Tensor, Tensor]]


def forward(layers: Parameters, x: Tensor) -> tuple[list[Tensor], Tensor]:
    """Each layer's inputs, and the scores."""
    inputs = [x]
    for weights, bias in layers[:-1]:
        inputs.append(torch.baddbmm(bias, inputs[-1], weights.mT).tanh_())
    return inputs, torch.baddbmm(layers[-1][1], inputs[-1], layers[-1][0].mT)


def backward(layers: Parameters, inputs: list[Tensor], last: Tensor) -> list[Tensor]:
    """The slopes in each layer's outputs, from the `last` layer's."""
    slopes = [last]
    for (weights, _), units in zip(layers[:0:-1], inputs[:0:-1], strict=True):
        slopes.insert(0, torch.ops.aten.tanh_backward(torch.bmm(slopes[0], weights), units))
    return slopes


def mix(own: Tensor, decay: float, out: Tensor) -> Tensor:
    """Three times the ring's average, less three times the penalty's step."""
    torch.add(own[:-2], own[2:], out=out[1:-1])
    torch.add(own[-1], own[1], out=out[0])
    torch.add(own[-2], own[0], out=out[-1])
    return out.add_(own, alpha=1 - 3 * decay)


@torch.inference_mode()
def train(task: Task) -> Layers:
    table = torch.from_numpy(task.shards).flatten(0, 1)
    features, labels = table[:, :-1].contiguous(), table[:, -1:].contiguous()
    picks = (torch.from_numpy(task.picks) + ROWS * torch.arange(AGENTS)[:, None]).flatten(1)
    eps = torch.from_numpy(task.eps)[:, None, None].repeat(1, BATCH, 1)
    layers = [(torch.tensor(weights), torch.tensor(bias)[:, None]) for weights, bias in task.start]
    spare = [weights.clone() for weights, _ in layers]
    ring = sum(torch.eye(AGENTS, dtype=torch.float64).roll(k, 0) for k in (-1, 0, 1)) / torch.tensor(3)
    for pick in picks:
        x = features.index_select(0, pick).view(AGENTS, BATCH, -1)
        y = labels.index_select(0, pick).view(AGENTS, BATCH, 1)
        x.baddbmm_(backward(layers, forward(layers, x)[0], eps)[0], layers[0][0])
        inputs, scores = forward(layers, x)
        slopes = backward(layers, inputs, scores.sigmoid_().sub_(y))
        for k, (weights, bias) in enumerate(layers):
            ahead = mix(weights, STEP * L2, spare[k]).baddbmm_(slopes[k].mT, inputs[k], beta=1 / 3, alpha=-STEP / BATCH)
            ahead_bias = slopes[k].sum(1).addmm_(ring, bias[:, 0], beta=-STEP / BATCH)
            layers[k], spare[k] = (ahead, ahead_bias[:, None]), weights
    return [(weights.numpy(), bias[:, 0].numpy()) for weights, bias in layers]


def main() -> None:
    torch.set_num_threads(1)
    task = network_task.from_arguments(__doc__)
    task.report("torch", lambda: train(task))


if __name__ == "__main__":
    main()

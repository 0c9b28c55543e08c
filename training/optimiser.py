"""Muon for the hidden convolutions, and Adam for the output layers and the biases."""

import torch
from torch import Tensor, nn

MOMENTUM = 0.95
WEIGHT_DECAY = 0.1
ADAM_RATE_SHARE = 0.4


def orthogonalise(matrices: Tensor) -> Tensor:
    """Brings the singular values of each wide matrix near 1, by Muon's Newton-Schulz iteration."""
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    x = x.bfloat16() if x.is_cuda else x
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x.float()


class Optimiser:
    """Keeps its learning rate on the device, so that a step can be replayed from a CUDA graph."""

    def __init__(self, networks: nn.Module) -> None:
        self.networks = networks
        self.hidden: list[Tensor] = []
        others: list[Tensor] = []
        for name, weight in networks.named_parameters():
            (self.hidden if weight.dim() == 4 and "head" not in name else others).append(weight)

        # Padding with zeros does not change the iteration, so all layers share one stack and a few large kernels.
        first = self.hidden[0]
        shape = (len(self.hidden), max(len(w) for w in self.hidden), max(w[0].numel() for w in self.hidden))
        self.gradients, self.momenta = first.new_zeros(shape), first.new_zeros(shape)
        # This scale gives an update the size that Adam's would have.
        self.scales = first.new_tensor([0.2 * max(len(w), w[0].numel()) ** 0.5 for w in self.hidden]).view(-1, 1, 1)
        self.rate, self.adam_rate = first.new_zeros(()), first.new_zeros(())
        self.adam = torch.optim.Adam(others, self.adam_rate, (0.9, 0.98), capturable=first.is_cuda, fused=True)

    def set_rate(self, rate: float) -> None:
        self.rate.fill_(rate)
        self.adam_rate.fill_(ADAM_RATE_SHARE * rate)

    def _layers_of(self, stack: Tensor) -> list[Tensor]:
        return [part[: len(w), : w[0].numel()].view(w.shape) for part, w in zip(stack, self.hidden, strict=True)]

    @torch.no_grad()
    def step(self) -> None:
        """Clips each network's gradient by itself. A network whose gradient is not finite gets a gradient of 0."""
        for network in self.networks.children():
            nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        for weight in self.adam.param_groups[0]["params"]:
            weight.grad.nan_to_num_(0, 0, 0)
        self.adam.step()

        for part, weight in zip(self._layers_of(self.gradients), self.hidden, strict=True):
            assert weight.grad is not None
            part.copy_(weight.grad)
        self.momenta.lerp_(self.gradients.nan_to_num_(0, 0, 0), 1 - MOMENTUM)
        updates = orthogonalise(self.gradients.lerp(self.momenta, MOMENTUM)) * (self.scales * self.rate)
        torch._foreach_mul_(self.hidden, 1 - WEIGHT_DECAY * self.rate)
        torch._foreach_sub_(self.hidden, self._layers_of(updates))

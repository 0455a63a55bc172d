"""Linear layers in 8-bit integers, which a CPU multiplies twice as fast as floats.

A few channels of a transformer hold huge values, and rounding to their scale would wipe out the rest. So
states and weights are first rotated alike, which spreads those values and keeps the product (QuaRot,
Ashkboos et al., 2024). Each token has its own scale, so a result does not depend on the rest of the batch.
Importing this file imports PyTorch.
"""

from functools import cached_property
from typing import Any

import torch
from scipy.linalg import hadamard
from torch import Tensor, nn

_BLOCK = 32
_ROTATION = torch.tensor(hadamard(_BLOCK), dtype=torch.float32) / _BLOCK**0.5
_LARGEST_STATE = 127
_LARGEST_WEIGHT = 63
"""AVX2 adds two products in 16 bits, which larger weights would overflow."""


class Int8Linear(nn.Module):  # type: ignore[misc]
    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        super().__init__()
        self.out_features, self.in_features = weight.shape
        rows, scales = _scaled(weight.float(), _LARGEST_WEIGHT)
        self._packed = torch.ops.onednn.qlinear_prepack(rows.round_().to(torch.int8), None)
        self._scales, self._bias = scales.flatten(), bias.float()
        self._zero_points = torch.zeros(self.out_features, dtype=torch.long)

    def forward(self, states: Tensor) -> Tensor:
        return _Product.apply(states, self) if states.requires_grad else self.product(states)

    def product(self, states: Tensor) -> Tensor:
        rows, scales = _scaled(states.flatten(0, -2), _LARGEST_STATE)
        unsigned = rows.add_(128.5).to(torch.uint8)
        weights = self._packed, self._scales, self._zero_points
        product = torch.ops.onednn.qlinear_pointwise(
            unsigned, 1.0, 128, *weights, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self._bias, product, scales, out=product).unflatten(0, states.shape[:-1])

    @cached_property
    def transposed(self) -> "Int8Linear":
        columns = self.product(torch.eye(self.in_features)) - self._bias
        return Int8Linear(columns, torch.zeros(self.in_features))


class _Product(torch.autograd.Function):  # type: ignore[misc]
    """Lets gradients pass through the layer, so that an adapter is trained on the model that will run."""

    @staticmethod
    def forward(context: Any, states: Tensor, layer: Int8Linear) -> Tensor:
        context.layer = layer
        return layer.product(states)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return context.layer.transposed.product(gradient), None


def is_supported() -> bool:
    return bool(torch.cpu.get_capabilities().get("avx2") and torch.backends.mkldnn.is_available())


def quantize(module: nn.Module) -> None:
    """Replaces each linear layer in it."""
    for name, child in module.named_children():
        if isinstance(child, nn.Linear):
            setattr(module, name, Int8Linear(child.weight.data, child.bias.data))
        else:
            quantize(child)


def _scaled(matrix: Tensor, largest: int) -> tuple[Tensor, Tensor]:
    """The rows, rotated and scaled to reach `largest`, and the scale of each."""
    rows = (matrix.reshape(-1, _BLOCK) @ _ROTATION).view(matrix.shape)
    scales = (
        torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp_(min=1e-20) / largest
    )
    return rows.mul_(1 / scales), scales

"""What the adapters of PyTorch share: the device, float32 at full precision, and uploads."""

from __future__ import annotations

import functools
import os
import warnings
from typing import Any

import torch
from numpy.typing import NDArray

from anngrid_adapter import ParameterError, Params, UnsupportedError

DEFAULT_DEVICE = "cuda"
UPLOAD_PART_BYTES = 2**26

# TF32 rounds the factors of a product to 10 bits. The variable overrules any other request for it.
os.environ["NVIDIA_TF32_OVERRIDE"] = "0"
torch.set_float32_matmul_precision("highest")
warnings.filterwarnings("ignore", "The given NumPy array is not writable")


@functools.cache
def open_device(name: str) -> torch.device:
    """Also starts CUDA and cuBLAS, so that no timed step has to."""
    kind, _, number = str(name).partition(":")
    if name != "cpu" and (kind != "cuda" or not (name == kind or number.isdecimal())):
        raise ParameterError(f'"device" must be cpu, cuda or cuda:N, not "{name}"')
    if kind == "cuda" and int(number or 0) >= torch.cuda.device_count():
        raise UnsupportedError(
            f'PyTorch {torch.__version__} finds no CUDA device "{name}"; install a build for this '
            'GPU, or set "device" under "build" to cpu'
        )
    device = torch.device(name)
    one = torch.ones(1, 1, device=device)
    (one @ one).item()
    return device


def version_for(params: Params) -> str:
    device = open_device(params.get("device", DEFAULT_DEVICE))
    place = torch.cuda.get_device_name(device) if device.type == "cuda" else "the CPU"
    return f"{torch.__version__} on {place}, TF32 off"


def positive_integer(params: Params, name: str) -> int:
    value = params[name]
    if type(value) is not int or value < 1:
        raise ParameterError(f'"{name}" must be an integer from 1 up, not {value!r}')
    return value


def wait_for(device: torch.device) -> None:
    if device.type == "cuda":
        torch.cuda.synchronize(device)


def upload(values: NDArray[Any], device: torch.device) -> torch.Tensor:
    """Always a copy. A large one goes through pinned memory in parts, whose transfers overlap."""
    source = torch.from_numpy(values)
    if device.type == "cpu" or values.nbytes <= UPLOAD_PART_BYTES:
        return source.to(device, copy=True)
    copy = torch.empty_like(source, device=device)
    rows = max(1, UPLOAD_PART_BYTES * len(values) // values.nbytes)
    for part, place in zip(source.split(rows), copy.split(rows), strict=True):
        place.copy_(part.pin_memory(), non_blocking=True)
    return copy


def normalise(rows: torch.Tensor) -> None:
    """Scales each row to unit length, in place. A zero vector stays one."""
    lengths = torch.linalg.vector_norm(rows, dim=1, keepdim=True)
    rows /= lengths.masked_fill_(lengths == 0, 1)


def euclidean_bias(points: torch.Tensor) -> torch.Tensor:
    """Added to a query's products with the points, it makes the nearest point's the largest."""
    return points.square().sum(1).mul_(-0.5)

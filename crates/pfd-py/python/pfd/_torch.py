"""A PyTorch module as a function of θ and rows. This file is imported only when a module is given."""

import copy
import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch

from pfd._arrays import Floats, floats
from pfd.errors import InputError

_PROBE_ROWS = 4
_DROPOUTS = tuple(kind for name, kind in vars(torch.nn).items() if "Dropout" in name)


@contextmanager
def _own_settings(gradients: bool = False) -> Iterator[None]:
    """Whatever the caller has switched off, such as under `torch.no_grad()`."""
    with torch.inference_mode(False), torch.set_grad_enabled(gradients):
        yield


def _trained(module: Any) -> dict[str, Any]:
    """The parameters that make up θ."""
    return {name: value for name, value in module.named_parameters() if value.requires_grad}


class Module:
    """A copy of the user's module, in double precision on the CPU."""

    def __init__(self, module: Any) -> None:
        if any(torch.nn.parameter.is_lazy(value) for value in module.parameters()):
            raise InputError("`model` has lazy parameters; call it once on some rows, so that they get their shapes")
        if any(value.is_complex() for value in module.parameters()):
            raise InputError("`model` has complex parameters, but θ is real")
        if not _trained(module):
            raise InputError("`model` has no parameter that requires a gradient, so there is nothing to train")
        for name, part in module.named_modules():
            if part.training and (getattr(part, "track_running_stats", False) or _drops(part)):
                raise InputError(
                    f"`model` has a {type(part).__name__} in training mode at `{name}`, so its scores would not be "
                    "a function of θ and the row; call `model.eval()`, under which pfd still trains it"
                )
        with _own_settings():
            self._original = copy.deepcopy(module)
            self.copy = copy.deepcopy(module).to("cpu", torch.float64)

    def with_parameters(self, theta: Floats) -> Any:
        """The module as it was given, but with θ."""
        with _own_settings():
            trained = copy.deepcopy(self._original)
            parameters = list(_trained(trained).values())
            pieces = torch.tensor(theta).split([parameter.numel() for parameter in parameters])
            for parameter, values in zip(parameters, pieces, strict=True):
                parameter.copy_(values.view(parameter.shape))
        return trained

    def function(self, features: int, outputs: int, has_classes: bool) -> "CheckedFunction":
        last = self.copy
        while isinstance(last, torch.nn.Sequential) and len(last) > 0:
            last = last[-1]
        if has_classes and isinstance(last, torch.nn.Sigmoid | torch.nn.Softmax):
            raise InputError(f"`model` must return logits; leave out its last layer, the {type(last).__name__}")
        return CheckedFunction(self.copy, features, outputs, has_classes)


def _drops(part: Any) -> bool:
    return isinstance(part, _DROPOUTS) and part.p > 0


class ScoreFunction:
    """The scores of a table's rows under any θ, and their gradients."""

    def __init__(self, module: Any, outputs: int, has_classes: bool) -> None:
        self._module, self._outputs, self._has_classes = module, outputs, has_classes
        trained = _trained(module)
        self._shapes = {name: value.shape for name, value in trained.items()}
        self._sizes = [value.numel() for value in trained.values()]

    def scores(self, theta: Floats, x: Floats) -> Floats:
        with _own_settings():
            return floats(self._scores(torch.from_numpy(theta), torch.from_numpy(x)).detach().numpy())

    def gradient(self, theta: Floats, x: Floats, slopes: Floats) -> Floats:
        """As a matrix of one row."""
        return Pass(self._scores, theta, x).gradients(slopes)[None]

    def input_gradients(self, theta: Floats, x: Floats, slopes: Floats) -> Floats:
        return Pass(self._scores, theta, x).input_gradients(slopes)

    def forward(self, theta: Floats, x: Floats) -> "Pass":
        """For all agents, who are the first axis."""
        return Pass(torch.func.vmap(self._scores), theta, x)

    def _scores(self, theta: Any, x: Any) -> Any:
        pieces = zip(self._shapes.items(), theta.split(self._sizes), strict=True)
        parameters = {name: values.view(shape) for (name, shape), values in pieces}
        rows, features = x.shape
        try:
            # The copy is for modules that work in place.
            scores = torch.func.functional_call(self._module, parameters, (x.clone(),))
        except Exception as error:
            error.add_note(f"pfd: in `model`, which was given {rows} rows of {features} features in float64")
            raise
        if not isinstance(scores, torch.Tensor):
            raise InputError(f"`model` must return a tensor of scores, not a {type(scores).__name__}")
        shape = tuple(scores.shape)
        if self._has_classes and self._outputs == 1 and shape == (rows, 2):
            return scores[:, 1:] - scores[:, :1]
        # `squeeze()` also takes away the axis of a single row.
        if shape in ((rows, self._outputs), tuple(n for n in (rows, self._outputs) if n > 1), (rows * self._outputs,)):
            return scores.reshape(rows, self._outputs)
        raise InputError(f"`model` must return the shape {(rows, self._outputs)} for {rows} rows, not {shape}")


class CheckedFunction(ScoreFunction):
    """One that has been tried on some rows, with what a run needs to know of it."""

    def __init__(self, module: Any, features: int, outputs: int, has_classes: bool) -> None:
        super().__init__(module, outputs, has_classes)
        trained = _trained(module)
        self.start = np.concatenate([value.detach().numpy().ravel() for value in trained.values()])
        is_weight = ["bias" not in name.rpartition(".")[2] for name in trained]
        self.is_penalised: list[bool] = np.repeat(is_weight, self._sizes).tolist()
        self.identity = self._identity(self._probe(features))

    def _probe(self, features: int) -> Floats:
        """The scores of some fixed rows, unless they depend on more than θ and each row."""
        x = 1 + np.sin(np.arange(_PROBE_ROWS * features)).reshape(_PROBE_ROWS, features) / 2
        # Moved from the start, where a layer of zeros could hide the others.
        theta = self.start + np.sin(np.arange(len(self.start))) / 10
        buffers = self._fixed_values()
        with torch.random.fork_rng(devices=[]):
            generator = torch.get_rng_state()
            scores = self.scores(theta, x)
            has_drawn = not torch.equal(generator, torch.get_rng_state())
            again = self.scores(theta, x)
        if has_drawn or buffers != self._fixed_values() or not np.array_equal(scores, again, equal_nan=True):
            raise InputError(
                "`model` draws random numbers or keeps a state, so its scores are not a function of θ and the row; "
                "`model.eval()` may stop that"
            )
        if not np.allclose(self.scores(theta, x[:2]), scores[:2], rtol=1e-6, atol=1e-6, equal_nan=True):
            raise InputError("`model` must score each row alone, but a row's scores change with the rest of its batch")
        return scores

    def _fixed_values(self) -> list[bytes]:
        frozen = [value for value in self._module.parameters() if not value.requires_grad]
        return [value.detach().numpy().tobytes() for value in (*frozen, *self._module.buffers())]

    def _identity(self, probed: Floats) -> bytes:
        """The scores stand for the code of `forward`. They are rounded, since processors differ in the last bits."""
        parts = [(name, type(part).__name__, part.extra_repr()) for name, part in self._module.named_modules()]
        structure = re.sub(r" at 0x\w+", "", repr(parts))
        shapes = [(name, tuple(shape)) for name, shape in self._shapes.items()]
        rounded = [f"{score + 0.0:.6g}" for score in probed.round(6).ravel()]
        described = repr((structure, shapes, rounded)).encode()
        return hashlib.sha256(b"".join([described, self.start.tobytes(), *self._fixed_values()])).digest()


class Pass:
    """A forward pass, whose graph is kept for the gradients."""

    def __init__(self, scores: Any, theta: Floats, x: Floats) -> None:
        with _own_settings(gradients=True):
            self._theta, self._x = torch.from_numpy(theta).requires_grad_(), torch.from_numpy(x).requires_grad_()
            self._scores = scores(self._theta, self._x)
        self.scores = floats(self._scores.detach().numpy())

    def gradients(self, slopes: Floats) -> Floats:
        return self._backward(self._theta, slopes)

    def input_gradients(self, slopes: Floats) -> Floats:
        return self._backward(self._x, slopes)

    def input_jacobians(self, width: int) -> Floats:
        """For each row the gradients of all its scores, one after the other, each with zeros up to `width`."""
        *batches, features = self._x.shape
        outputs = self.scores.shape[-1]
        jacobians = np.zeros((*batches, outputs, width))
        for k, unit in enumerate(np.eye(outputs)):
            jacobians[..., k, :features] = self.input_gradients(np.tile(unit, (*batches, 1)))
        return jacobians.reshape(*batches, -1)

    def _backward(self, variable: Any, slopes: Floats) -> Floats:
        with _own_settings():
            weights = torch.from_numpy(slopes).to(self._scores.dtype)
            (gradient,) = torch.autograd.grad(
                self._scores, variable, weights, retain_graph=True, materialize_grads=True
            )
        return floats(gradient.numpy())

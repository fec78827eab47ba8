import copy
import math
import os
import subprocess
import sys

import pytest
import torch
from torch.nn.functional import conv2d

from sims.experiments.images.flow import Flow
from sims.support.errors import InputError

MODELS = ["rkhs", "shl"]
METHODS = ["euler", "midpoint", "rk4"]
# A Toom–Cook convolution amplifies float32's rounding about 12 times, and a gradient chains several of them.
ROUNDING = 100 * torch.finfo(torch.float32).eps


def random_case(model, method="midpoint", layers=3, channels=4, batch=5, **options):
    generator = torch.Generator().manual_seed(0)
    flow = Flow(model, layers, channels, method, generator, **options)
    with torch.no_grad():
        flow.W.normal_(0, 0.3 / math.sqrt(channels), generator=generator)
    return flow, torch.randn(batch, channels, 5, 5, generator=generator)


def gradients(flow, z, end):
    weights = torch.linspace(0, 1000, end.numel(), dtype=torch.float64).sin().view(end.shape)
    return torch.autograd.grad((end * weights).sum(), [t for t in (z, *flow.parameters()) if t.requires_grad])


def results(function, flow, z):
    end = function(z)
    return end.detach(), *gradients(flow, z, end)


def assert_close(found, expected, tolerance):
    for a, b in zip(found, expected, strict=True):
        assert a.shape == b.shape
        assert (a - b).norm() < tolerance * b.norm()


def as_printed(flow, method, z, extrapolate=False, relu=torch.relu):
    """The appendix's formulas, with outputs blended and each method written out."""
    L, h = flow.layers, 1 / flow.layers

    def block(k, z):
        return conv2d(relu(conv2d(z, flow.U[k % len(flow.U)], padding=1)), flow.W[k], padding=1)

    def v(tL, z):
        k = max(0, math.floor(tL) - 1) if extrapolate else min(math.floor(tL), L - 1)
        return block(k, z) + (tL - k) * (block(k + 1, z) - block(k, z))

    for k in range(L):
        a = v(k, z)
        if method == "euler":
            z = z + h * a
        elif method == "midpoint":
            z = z + h * v(k + 1 / 2, z + h * a / 2)
        else:
            b = v(k + 1 / 3, z + h * a / 3)
            c = v(k + 2 / 3, z + h * (b - a / 3))
            z = z + h * (a + 3 * b + 3 * c + v(k + 1, z + h * (a - b + c))) / 8
    return z


def assert_compiled_matches_float64(model, method, layers, channels, batch, input_gradient):
    """The gradient jumps where a unit crosses 0, so no image may have one within rounding of that."""
    flow, z = random_case(model, method, layers, channels, 2 * batch + 8)
    exact = copy.deepcopy(flow).double()
    smooth = torch.ones(len(z), dtype=torch.bool)

    def relu(u):
        smooth.logical_and_(u.abs().amin((1, 2, 3)) > ROUNDING * u.std())
        return u.relu()

    with torch.no_grad():
        as_printed(exact, method, z.double(), relu=relu)
    z = z[smooth][:batch].requires_grad_(input_gradient)
    assert len(z) == batch
    assert_close(results(flow, flow, z), results(exact, exact, z.double()), ROUNDING)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("model", "extrapolate"), [("rkhs", False), ("shl", False), ("rkhs", True)])
@pytest.mark.parametrize("layers", [1, 3])
def test_float64_follows_the_appendix(model, method, extrapolate, layers):
    flow, z = random_case(model, method, layers, extrapolate=extrapolate)
    flow, z = flow.double(), z.double().requires_grad_()
    expected = results(lambda z: as_printed(flow, method, z, extrapolate), flow, z)
    assert_close(results(flow, flow, z), expected, 1e-13)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(("channels", "batch"), [(32, 17), (4, 70), (8, 1), (5, 7), (20, 2)])
def test_compiled_flow_matches_float64_autograd(model, method, channels, batch):
    assert_compiled_matches_float64(model, method, 2, channels, batch, input_gradient=True)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("layers", [1, 3])
def test_weight_gradients_need_no_gradient_of_the_input(model, layers):
    assert_compiled_matches_float64(model, "midpoint", layers, 32, 16, input_gradient=False)


def test_kernels_are_right_for_the_narrowest_vector_registers():
    case = f"{__file__}::test_weight_gradients_need_no_gradient_of_the_input[3-rkhs]"
    generic = {**os.environ, "NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    run = subprocess.run([sys.executable, "-m", "pytest", "-q", case], env=generic, capture_output=True)
    assert run.returncode == 0, run.stdout.decode()


@pytest.mark.parametrize("model", MODELS)
def test_recycled_memory_changes_no_bit(model):
    flow, z = random_case(model, channels=32, batch=16)
    expected = results(flow, flow, z)
    end = flow(z)
    with torch.no_grad():
        assert torch.equal(flow(z), expected[0])
    results(flow, flow, torch.full_like(z, math.nan))
    end.sum().backward(retain_graph=True)
    results(flow, flow, 2 * z)
    found = (end, *gradients(flow, z, end))
    assert all(map(torch.equal, found, expected))
    assert all(map(torch.equal, results(flow, flow, z), expected))


@pytest.mark.parametrize(("model", "trained", "variance"), [("rkhs", "W", 1 / 96), ("shl", "UW", 1 / 864)])
def test_starts_as_the_identity_with_the_stated_features(model, trained, variance):
    flow = Flow(model, 2, 32, "midpoint", torch.Generator().manual_seed(1))
    z = torch.randn(3, 32, 5, 5, generator=torch.Generator().manual_seed(2))
    assert torch.equal(flow(z), z)
    assert "".join(dict(flow.named_parameters())) == trained
    assert set(flow.state_dict()) == {"U", "W"}
    assert flow.U.var().item() == pytest.approx(variance, rel=5 * math.sqrt(2 / flow.U.numel()))


def test_nan_weights_reach_the_output():
    flow, z = random_case("rkhs")
    flow.U[0, 0, 0, 0, 0] = math.nan
    assert flow(z).isnan().all()


def test_subnormal_gradients_are_dropped_and_small_ones_kept():
    flow, z = random_case("rkhs")

    def gradient(size):
        return torch.autograd.grad(flow(z), flow.W, torch.full_like(z, size))[0]

    assert not gradient(1e-39).any()
    assert torch.equal(gradient(2.0**-50), 2.0**-50 * gradient(1))


def test_empty_batch():
    flow, z = random_case("shl", batch=0)
    assert flow(z).shape == z.shape


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("mlp", 5, 4, "euler"), "rkhs, shl"),
        (("rkhs", 5, 4, "heun"), "euler, midpoint, rk4"),
        (("rkhs", 0, 4, "euler"), "at least 1 layer"),
        (("rkhs", 5, 0, "euler"), "1 channel"),
    ],
)
def test_wrong_settings_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        Flow(*arguments, torch.Generator())


@pytest.mark.parametrize("shape", [(2, 8, 5, 5), (2, 4, 6, 6), (4, 5, 5)])
def test_wrong_shapes_are_refused(shape):
    flow, _ = random_case("rkhs")
    with pytest.raises(InputError, match=r"\(batch, 4, 5, 5\)"):
        flow(torch.zeros(shape))


def test_autocast_is_honoured():
    flow, z = random_case("shl")
    with torch.autocast("cpu", torch.bfloat16):
        rounded = flow(z)
    assert ROUNDING < (rounded - flow(z)).norm() / z.norm() < torch.finfo(torch.bfloat16).eps

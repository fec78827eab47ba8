import csv
import os

import pytest
import torch


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("mnist --layers 0", "--layers"),
        ("mnist --layers five", "--layers"),
        ("mnist --model mlp", "rkhs or shl"),
        ("mnist --rate nan", "--rate"),
        ("mnist --runs 0", "--runs"),
        ("mnist --preset figure3", "figure1 or figure2"),
        ("cifar10 --channels 1000", "GiB"),
    ],
)
def test_bad_options_are_refused_before_any_work(command, tmp_path, arguments, message):
    done = command("reproduce", *arguments.split(), "--data-dir", tmp_path)
    assert (done.returncode, message in done.stderr, list(tmp_path.iterdir())) == (2, True, [])


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without CUDA")
def test_cuda_without_cuda_is_an_error(command, tmp_path):
    done = command("reproduce", "cifar10", "--device", "cuda", "--data-dir", tmp_path)
    assert (done.returncode, "CUDA needs a GPU" in done.stderr) == (2, True)


@pytest.mark.skipif(not os.environ.get("PAPER_CHECKS_DATA"), reason="needs MNIST")
@pytest.mark.parametrize("rate", [0.5, 1e30])
def test_one_epoch_of_real_mnist(command, tmp_path, rate):
    options = f"--layers 1 --channels 8 --pretrain 1 --epochs 1 --rate {rate}"
    done = command("reproduce", "mnist", *options.split())
    before, after = csv.DictReader((tmp_path / "results/mnist.csv").read_text().splitlines())
    assert (done.returncode, "(reduced)" in done.stdout) == (0, True)
    if rate > 1:
        assert "diverged and was stopped. Its loss turned NaN in epoch 1" in done.stdout
    else:
        assert 0.9 < float(before["test_accuracy"]) < float(after["test_accuracy"]) < 1

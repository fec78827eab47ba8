"""Eq. 15: the kernel loss, through harmonics and by Monte Carlo."""

import numpy as np

from sims.networks import Network, kernel_loss, monte_carlo_kernel_loss
from sims.sphere import heat_kernel, uniform
from sims.support.arrays import Floats
from theory import Conclusions, Mutant, Real, Seed, Sweep, big_o, claim, note
from theory.welper.network_instances import NOISY, SPHERES, grid_on, heat_spectrum, target


@claim(
    "welper.eq15",
    place="Eq. 15",
    source="ours",
    uses=["welper.eq19"],
    evaluations=3,
    mutants=[
        Mutant(
            "the kernel at twice the time", {"heat_kernel(angle, time, d)": "heat_kernel(angle, 2 * time, d)"}
        ),
        Mutant("error 1/draws", {"draws**-0.5": "1 / draws"}),
    ],
    slips=[
        "The introduction equates the Gaussian kernel loss with the squared error of the averaged network. "
        "The target is averaged too.",
        "Randomized smoothing takes the argmax over classes, where the introduction has a minimum.",
    ],
    time=Real(0.1, 0.5, log=True),
    d=SPHERES,
    draws=Sweep(2, 2048, points=9, integer=True),
    seed=Seed(),
)
def eq15(time: float, d: int, draws: Floats, seed: int) -> Conclusions:
    r"""The Monte Carlo kernel loss tends to the exact one like $N_k^{-1/2}$.

    In $\ell^k = \frac{1}{2N} \sum_i \langle k(x_i, \cdot), f_\theta - f \rangle^2$ each inner product is
    replaced by a mean over $N_k$ points drawn from the heat kernel. The exact value comes from harmonics.
    """
    rng = np.random.default_rng(seed)
    network, centres = Network.random(d, [8, 8], "gelu", rng), uniform(4, d, rng)
    exact = kernel_loss(centres, heat_spectrum(d, time), grid_on(d)).value(network, target)

    def estimate(count: int) -> float:
        loss = monte_carlo_kernel_loss(centres, lambda angle: heat_kernel(angle, time, d), count, rng)
        return loss.value(network, target)

    estimates = np.array([[estimate(count) for _ in range(16)] for count in draws])
    note(draws=draws, exact=exact, mean=estimates.mean(axis=1), deviation=estimates.std(axis=1, ddof=1))
    return big_o(np.abs(estimates - exact), draws**-0.5, along=draws, resolution=NOISY, name="draws")

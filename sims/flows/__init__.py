"""Neural ODEs in continuous time: the flow, its adjoint, the L² gradient and gradient descent."""

from sims.flows.collocation import TimeGrid, UnresolvedFlowError
from sims.flows.controls import Control, FeatureControl, KernelControl, LinearControl
from sims.flows.descent import Descent, descend
from sims.flows.problem import Problem
from sims.flows.solver import Solution, solve

__all__ = [
    "Control",
    "Descent",
    "FeatureControl",
    "KernelControl",
    "LinearControl",
    "Problem",
    "Solution",
    "TimeGrid",
    "UnresolvedFlowError",
    "descend",
    "solve",
]

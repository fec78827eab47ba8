"""The array type of the annotations."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Floats: TypeAlias = NDArray[Any]
"""A floating-point NumPy array. Each docstring states its shape."""

"""The mathematical objects of the two papers, and their experiments."""

from pkgutil import extend_path

# Another project's folder of this name, without an __init__.py, would otherwise be hidden by this package.
__path__ = extend_path(__path__, __name__)

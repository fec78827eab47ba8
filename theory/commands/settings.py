"""Reading the options of the training commands."""

from typing import Any

from sims.support.errors import InputError


def given(**options: Any) -> dict[str, Any]:
    """The options that are not None."""
    return {name: value for name, value in options.items() if value is not None}


def comma_separated(option: str, text: str | None, kind: type) -> tuple[Any, ...] | None:
    """The ints or the lower-case words in an option's `text`, if it was given."""
    try:
        return None if text is None else tuple(kind(word.strip().lower()) for word in text.split(","))
    except ValueError:
        raise InputError(f"Expected whole numbers such as 5,10 for {option}, got {text!r}.") from None

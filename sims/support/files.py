"""Files that are either whole or absent."""

import os
import uuid
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace `path` in one step. An interruption or a full disk leaves the old file as it was."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as stream:
            stream.write(content.encode() if isinstance(content, str) else content)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def published_results() -> Path:
    """The measured results that ship with the project: figures/data/, or its copy in the wheel."""
    in_wheel = _PACKAGE / "published"
    return in_wheel if in_wheel.is_dir() else _PACKAGE.parent / "figures" / "data"

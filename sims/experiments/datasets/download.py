"""Downloads into the user's cache. A file gets its name only after its hash has been checked."""

from pathlib import Path

from sims.experiments.datasets.sources import Source
from sims.support.errors import InputError


def fill_cache(source: Source) -> Path:
    """The cache folder, with every file of `source` in it. A sound file costs no request."""
    try:
        import pooch
    except ImportError as error:
        raise InputError("Downloading needs pooch. Install it, or give the files with --data-dir.") from error

    cache = Path(pooch.os_cache("paper-checks"))
    for file, known_hash in source.downloads.items():
        failures = []
        for url in (mirror + file for mirror in source.mirrors):
            try:
                pooch.retrieve(url, known_hash, fname=file, path=cache)
                break
            except (OSError, ValueError) as error:  # A refusal or a cut connection; a wrong hash.
                failures.append(f"\n  {url}: {error}")
        else:
            raise InputError(
                f"Cannot download {file} ({known_hash}). Put it in {cache}, or give its folder with"
                f" --data-dir.{''.join(failures)}"
            )
    return cache

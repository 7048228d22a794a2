"""A new folder that appears whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from neuromast_core.files import sync_folder
from tank_trials.runs import refuse_existing


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Give a draft path of the same name to make, which becomes `path` if the block succeeds."""
    refuse_existing(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".draft-", dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        yield draft
        refuse_existing(path)
        draft.rename(path)
    sync_folder(path.parent)

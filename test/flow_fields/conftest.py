from pathlib import Path

import pytest

from flow_fields.field_file import FieldFile
from trials import in_process


@pytest.fixture
def imported(tmp_path):
    """The JSON and the field of `flow import`. A bare name is of a file in files/."""

    def imported(file, *options):
        out = tmp_path / f"field{len(list(tmp_path.iterdir()))}.nc"
        path = Path(__file__).parent / "files" / file
        return in_process("flow", "import", path, *options, "--out", out), FieldFile(out)

    return imported

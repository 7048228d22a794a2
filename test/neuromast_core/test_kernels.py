import subprocess
import sys

PROGRAM = """
import sys
import numpy as np
from neuromast_core.kernels import kernel

@kernel()
def inverses(count):
    values = np.empty(count)
    for index in range(count):
        values[index] = 1 / index
    return values

print(*inverses(3), "numba.np.linalg" in sys.modules)
"""


def test_a_second_process_runs_a_kernel_without_the_compiler(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    runs = [subprocess.check_output([sys.executable, tmp_path / "program.py"]) for _ in "ab"]
    assert runs == [b"inf 1.0 0.5 True\n", b"inf 1.0 0.5 False\n"]

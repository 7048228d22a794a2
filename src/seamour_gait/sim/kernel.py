"""The equations of motion, compiled for WIDTH swims at once: one in each lane of a vector register.

Every array here is float32, and ends with an axis of WIDTH lanes. Numba runs the functions of
`dynamics` once, on `Lanes`, which write LLVM instructions and leave out all products with zero.
"""

import hashlib
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from flow_fields.lattice import lanes
from flow_fields.lattice.lanes import WIDTH, Lanes
from neuromast_core.kernels import kernel
from seamour_gait import joints
from seamour_gait.method import kinematics, robot
from seamour_gait.method.kinematics import Numbers
from seamour_gait.sim import algebra, coefficients, dynamics, forces, layout
from seamour_gait.sim.layout import FLOW, IN_FLOW, RATES, STATE, Packing

MODEL = Packing(
    **{n: coefficients.COEFFICIENTS[n].shape for n in coefficients.COEFFICIENTS.names or ()}
)
SERVOS = len(joints.JOINTS)
STATES, OUTPUTS, OUTPUTS_IN_FLOW = STATE.size, RATES.size, IN_FLOW.size


def _vectorised(formula: Callable[..., Numbers], *sizes: int) -> Any:
    """`formula(a, b, c, d)` as `compiled(a, b, c, d, out)`, over arrays of [size, WIDTH].

    A `d` that is None is left out.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def address(argument: int, row: int) -> Any:
            array = context.make_array(signature.args[argument])(
                context, builder, arguments[argument]
            )
            return builder.gep(array.data, [ir.IntType(64)(row * WIDTH)])

        inputs = [
            np.array([Lanes.load(builder, address(argument, row)) for row in range(size)])
            for argument, size in enumerate(sizes)
            if signature.args[argument] != types.none
        ]
        for row, value in enumerate(formula(MODEL.unpack(inputs[0]), *inputs[1:])):
            if not isinstance(value, Lanes):
                value = Lanes.filled(builder, ir.FloatType()(float(value)))
            value.store(address(-1, row))

    def declare(_: Any, a: Any, b: Any, c: Any, d: Any, out: Any) -> Any:
        return types.void(a, b, c, d, out), emit

    return intrinsic(declare)


_posture = _vectorised(dynamics.posture, MODEL.size, SERVOS, SERVOS)
_rates = _vectorised(dynamics.rates, MODEL.size, dynamics.POSTURE.size, STATES, FLOW.size)


def _swim(
    model: Any,
    angles: Any,
    rates: Any,
    flow: Any,
    step: Any,
    trace: Any,
    postures: Any,
    scratch: Any,
) -> None:
    """Classical Runge-Kutta from the state in `trace[0]`, filling every row of `trace`.

    `angles` and `rates` give the servos at each half step of one cycle, both ends included, and the
    cycle repeats. Still water has a `flow` of None, and is compiled apart, to do less.
    """
    outputs = OUTPUTS if flow is None else OUTPUTS_IN_FLOW
    for sample in range(len(angles)):
        _posture(model, angles[sample], rates[sample], None, postures[sample])
    trial, slope, steps = scratch[0], scratch[1], len(trace) - 1
    for n in range(steps + 1):
        # The last row belongs to the end of a cycle, where the servos' rates may be about to jump.
        phase = 2 * (n % (len(angles) // 2) if n < steps else (n - 1) % (len(angles) // 2) + 1)
        now, after = trace[n], trace[min(n + 1, steps)]
        for stage in range(4):
            _rates(model, postures[phase + (stage + 1) // 2], trial if stage else now, flow, slope)
            if stage == 0:
                for row in range(STATES, outputs):
                    for lane in range(WIDTH):
                        now[row, lane] = slope[row, lane]
                if n == steps:
                    return
            reach = step if stage == 2 else step / np.float32(2)
            weight = step / np.float32(6 if stage % 3 == 0 else 3)
            total = after if stage else now
            for row in range(STATES):
                for lane in range(WIDTH):
                    trial[row, lane] = now[row, lane] + reach * slope[row, lane]
                    after[row, lane] = total[row, lane] + weight * slope[row, lane]


# Numba names its cache by the function, and watches only this file for changes.
_SOURCES = (lanes, joints, kinematics, robot, algebra, coefficients, dynamics, forces, layout)
_DIGEST = hashlib.sha256("".join(map(inspect.getsource, _SOURCES)).encode()).hexdigest()[:12]
_swim.__qualname__ += f"_{_DIGEST}"
swim: Callable[..., None] = kernel(nogil=True)(_swim)

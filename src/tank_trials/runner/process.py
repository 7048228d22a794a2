"""One node in a process of its own: `python -m tank_trials.runner.process RUN NODE`."""

import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from neuromast_core.threads import one_thread
from tank_trials.graph.signals import stop_requests


def main() -> NoReturn:
    folder, name, *others = sys.argv[1:]
    if others:
        refusal = f"{name} takes all from its trial's scenario, and not {' '.join(others)}"
        print(f"Error: {refusal}; use --set, or `neuromast node ROLE`", file=sys.stderr)
        sys.exit(2)
    with stop_requests(with_parent=True) as stop_requested, one_thread():
        _serve(Path(folder), name, stop_requested)


def _serve(folder: Path, name: str, stop_requested: Callable[[], bool]) -> NoReturn:
    # Imported here so that Ctrl-C during the slow imports is a request to stop like any other.
    from neuromast_core.errors import InputError
    from tank_trials.bags.disk import RecordingError
    from tank_trials.graph.plan import plan_nodes
    from tank_trials.runner.container import Container
    from tank_trials.runner.network import Reach, ros_context
    from tank_trials.runner.trial_part import Trial
    from tank_trials.runs import Run

    run = Run.open(folder)
    plans = [plan for plan in plan_nodes(run.scenario) if plan.full_name == name]
    with ros_context(isolated=False, reach=Reach.of(run.scenario.hosts, run.host)) as context:
        code = 0
        try:
            container = Container(Trial(run, context, lock_step=False))
            with container.opened(plans):
                container.run(stop_requested)
        except InputError as error:
            run.update(failure=str(error))
        except RecordingError as error:
            print(f"Error: {error}", file=sys.stderr)
            code = 1
        except Exception:
            traceback.print_exc()
            code = 1
        # The node is closed and released. Its DDS participant is left to the operating system:
        # Fast DDS 2.14 can spin for ever in deleting one just as its peers leave too.
        sys.stdout.flush()
        os._exit(code)


if __name__ == "__main__":
    main()

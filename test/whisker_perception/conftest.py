import numpy as np
import pytest

from flow_fields.field_file import FieldFile, writing_field
from flow_fields.stored import StoredField
from neuromast_core.seeds import stream
from whisker_perception.learn import best_training
from whisker_perception.learn.training import train
from whisker_perception.method.layout import RATE
from whisker_perception.method.models import WhiskerCard, load_model, save_model
from whisker_perception.method.recording import Recording
from whisker_perception.sim.settings import PlantSettings
from whisker_perception.sim.tunnel import Tunnel
from whisker_perception.sim.wakes import Playback

SECONDS = 25


def street(x, y, time):
    """The u and v of a deficit and a travelling wave, in D and U."""
    bell, phase = np.exp(-(y**2)), np.pi / 2 * (time - x / 0.9)
    return 1 - 0.3 * bell + 0.6 * y * bell * np.cos(phase), 0.4 * bell * np.sin(phase)


@pytest.fixture(scope="session")
def tunnel(street_file):
    wake = Playback(StoredField(FieldFile(street_file)), 0.0, mirrored=False)

    def make(source, **settings):
        rng = stream(0, f"{source} {settings}")
        return Tunnel(PlantSettings(source=source, **settings), wake, rng)

    return make


@pytest.fixture(scope="session")
def record(tunnel):
    def make(source, seconds=SECONDS, **settings):
        return Recording(
            str(source), source, tunnel(source, **settings).deflections(seconds * RATE)
        )

    return make


@pytest.fixture(scope="session")
def training(record):
    rows = {
        0.3: (-12, -5, 2, 9),
        0.42: (-8, -1, 6, 12),
        0.58: (-11, -4, 3, 10),
        0.8: (-7, 0, 5, 12),
    }
    return [*(record((x / 100, y)) for y, row in rows.items() for x in row), record(None, 45)]


@pytest.fixture(scope="session")
def unseen(record):
    places = [(-0.09, 0.36), (0.035, 0.5), (0.08, 0.66), (-0.025, 0.72)]
    return [*map(record, places), record(None, 40)]


@pytest.fixture(scope="session")
def model_file(training, tmp_path_factory):
    """`best`, trained on the street."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(best_training, "FOLDS", 2)
        trained = train("best", training, 0, "recording")
    path = tmp_path_factory.mktemp("model") / "best.safetensors"
    save_model(path, trained, WhiskerCard(command="test", seed=0, method="best", recordings=17))
    return path


@pytest.fixture(scope="session")
def best(model_file):
    return load_model(str(model_file))


@pytest.fixture(scope="session")
def street_file(tmp_path_factory):
    """Two cycles of the street, stored."""
    path = tmp_path_factory.mktemp("flow") / "street.nc"
    x, y = np.arange(3, 28, 0.25), np.arange(-4, 4.1, 0.2)
    with writing_field(path, x, y, kind="wake", units="D") as writer:
        for time in np.arange(0, 8.1, 0.25):
            writer.append(time, *street(*np.meshgrid(x, y), time))
    return path

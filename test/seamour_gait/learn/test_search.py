import numpy as np
import pytest

from seamour_gait.learn.search import search_once
from seamour_gait.method.robot import Robot
from seamour_gait.method.strokes import Stroke
from seamour_gait.sim.summary import summarise
from seamour_gait.sim.task import Task, TaskSettings
from trials import in_process

pytest.importorskip("cma")

ROBOT = Robot.load("seamour")
PAPER = TaskSettings(space="paper", errors=None, limits=None)


def test_cma_beats_the_papers_best_stroke_and_writes_the_one_that_it_scored(tmp_path):
    command = "gait", "search", "--paper", "--episodes", 400, "--seed", 1
    result = in_process(*command, "--threads", 1, "--out", out := tmp_path / "found.yaml")
    assert result["episodes"] == 400
    assert result["reward"] > in_process("gait", "simulate", "c")["reward"]
    assert result["reward"] == pytest.approx(
        in_process("gait", "simulate", out)["reward"], abs=1e-5
    )
    in_process(*command, "--threads", 3, "--out", tmp_path / "again.yaml")
    assert (tmp_path / "again.yaml").read_text() == out.read_text()


def test_by_default_a_stroke_is_scored_over_faults_and_held_to_limits():
    beats = Stroke.load("c").beats()
    plain = Task(ROBOT, PAPER).score_beats(beats).score[0]
    faulty = Task(ROBOT, TaskSettings(limits=None, errors={"servo_deg": 5}))
    assert faulty.swims == 5
    assert plain - 1 < faulty.score_beats(beats).score[0] < plain - 0.02
    limited = Task(ROBOT, TaskSettings(errors=None))
    assert limited.score_beats(beats).score[0] < plain - 2
    assert limited.unmet(summarise(ROBOT, Stroke.load("c")).metrics) == ["depth"]


@pytest.mark.parametrize("period", [1, 2.2, 7])
def test_at_any_period_an_action_is_a_stroke_that_the_servos_can_follow(period):
    task = Task(ROBOT, TaskSettings(period=period, errors=None, limits=None))
    actions = np.random.default_rng(0).uniform(-1.5, 1.5, (20, len(task.space)))
    strokes = [task.space.stroke(action) for action in actions]
    for stroke in strokes:
        stroke.check(ROBOT.limits, "drawn")
    assert strokes[0].period == period
    swum = summarise(ROBOT, strokes[0]).metrics["forward_m"]
    assert task.score(actions[:1]).observation[0, 0] == pytest.approx(swum, abs=0.01)


def test_a_stroke_is_penalised_for_falling_short_of_a_distance():
    beats, swim = Stroke.load("level").beats(), summarise(ROBOT, Stroke.load("level")).metrics
    near, far = (Task(ROBOT, TaskSettings(errors=None, limits={"distance": m})) for m in (3, 4))
    assert far.score_beats(beats).score[0] < near.score_beats(beats).score[0] - 2
    assert (near.unmet(swim), far.unmet(swim)) == ([], ["distance"])


def test_the_environment_is_gymnasiums_and_swims_as_the_batch_does():
    from gymnasium.utils.env_checker import check_env

    from seamour_gait.sim.environment import GaitEnv

    check_env(environment := GaitEnv(settings=PAPER), skip_render_check=True)
    actions = np.random.default_rng(0).uniform(-1, 1, (11, 13))
    observation, reward, ended, _, _ = environment.step(actions[9])
    batch = environment.task.score(actions)
    assert (reward, ended) == (batch.score[9], True)
    assert observation == pytest.approx(batch.observation[9])


def test_sac_learns_and_gives_the_best_of_its_last_tenth(monkeypatch):
    pytest.importorskip("stable_baselines3")
    from seamour_gait.learn import soft_actor_critic

    batches, score = [], Task.score
    monkeypatch.setattr(Task, "score", lambda *given: batches.append(score(*given)) or batches[-1])
    monkeypatch.setitem(soft_actor_critic.HYPERPARAMETERS, "learning_starts", 150)
    result = search_once("sac", ROBOT, PAPER, 300, seed=0)
    scores = np.concatenate([batch.score for batch in batches])[:300]
    assert result["episodes"] == len(scores) == 300
    assert result["reward"] == max(scores[-30:])
    assert np.mean(scores[-50:]) > np.mean(scores[:150]) + 0.2


def test_frugal_goes_as_far_as_c_level_and_for_less_work():
    frugal, c = (
        summarise(ROBOT, Stroke.load_within(n, ROBOT.limits)).metrics for n in ("frugal", "c")
    )
    assert frugal["forward_m"] >= c["forward_m"]
    assert frugal["energy_j"] < 0.57 * c["energy_j"]
    assert not Task(ROBOT, TaskSettings(errors=None)).unmet(frugal)

import numpy as np

from carl_nav.method.episodes import Episodes, contrast, finds


def test_an_episode_needs_a_contact_at_each_end_within_one_robots_trace():
    touching = np.array([[0, 1, 0, 0, 1, 1, 0, 1, 0], [0, 0, 1, 0, 0, 0, 0, 0, 1]], bool)
    episodes = Episodes.between_contacts(touching)
    trace = np.arange(18.0).reshape(2, 9)
    assert episodes.lowest(trace).tolist() == [2, 6, 12]
    assert episodes.highest(trace).tolist() == [4, 7, 17]


def test_a_swim_that_meets_no_wall_has_no_episodes():
    episodes = Episodes.between_contacts(np.zeros((1, 5), bool))
    assert len(episodes) == len(episodes.highest(np.ones((1, 5)))) == 0


def test_contrast_is_between_the_two_most_different_working_pairs():
    assert contrast(np.array([[5, -20, np.nan, 15.0]])).tolist() == [35]


def test_a_jet_is_found_again_only_after_a_wall_or_another_jet():
    jet = np.array([[0, 0, -1, 0, 1, -1, 0, -1, 0], [0, 0, 0, -1, -1, -1, -1, -1, -1]])
    touching = np.array([[0, 0, 0, 0, 0, 0, 0, 1, 0], [0, 1, 0, 0, 0, 0, 0, 0, 0]], bool)
    assert [np.flatnonzero(row).tolist() for row in finds(jet, touching)] == [[0, 4, 6, 8], [0]]

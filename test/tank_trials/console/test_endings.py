"""What the page says when a trial stalls, and after each way that it can end."""

import os
import re
import signal

import pytest
from playwright.sync_api import expect

from trials import messages, process_of, seconds, speed, wait_for_message, wait_until


@pytest.fixture(autouse=True)
def undrawn(page):
    """These tests only read, and the 3D view is slow without a graphics card."""
    page.add_init_script("""
        for (const kind of ["Arrays", "Elements", "ArraysInstanced", "ElementsInstanced"])
            WebGL2RenderingContext.prototype["draw" + kind] = () => {};
    """)


@pytest.fixture
def live(launch, page, port, tmp_path):
    def begin(name, *options, robot="carl1"):
        common = ("--no-page", "--live", "--port", port, "--out", tmp_path / "run")
        trial = launch("run", name, *common, *options)
        page.goto(trial.stderr.readline().split()[-1])
        expect(page.get_by_text(f"{robot} (sim) armed")).to_be_visible()
        return trial, tmp_path / "run"

    return begin


def says(page, text):
    expect(page.get_by_text(text)).to_be_visible()
    assert "armed" not in page.inner_text("body").replace("disarmed", "").split()


def test_a_stop_outlasts_a_stalled_guard_and_a_dead_node_is_named(live, page):
    _, folder = live("plume", "--processes", "--set=water.jets=[]")
    wait_for_message(folder, "/carl1/drive")
    os.kill(guard := process_of(folder, "/carl1/guard"), signal.SIGSTOP)
    try:
        page.get_by_role("button", name="STOP ALL").click()
        expect(page.get_by_text("carl1 has not confirmed the stop")).to_be_visible()
        says(page, "carl1 (sim) not answering")
    finally:
        woke = seconds(messages(folder, "/carl1/ground_truth")[-1])
        os.kill(guard, signal.SIGCONT)
    says(page, "carl1 (sim) stopped")
    expect(page.get_by_text("has not confirmed")).to_have_count(0)
    os.kill(process_of(folder, "/carl1/pitot"), signal.SIGKILL)
    says(page, "The trial failed. /carl1/pitot was killed by SIGKILL")
    truth = messages(folder, "/carl1/ground_truth")
    assert not any(speed(each.twist) for each in truth if seconds(each) >= woke)


def test_a_frozen_trial_shows_wakes_disarmed_and_ends_by_ctrl_c(live, page):
    trial, _ = live("plume")
    trial.send_signal(signal.SIGSTOP)
    expect(page.get_by_text("The trial is frozen")).to_be_visible()
    says(page, re.compile(r"pressures ([4-9]|\d\d)\.\d s"))
    trial.send_signal(signal.SIGCONT)
    says(page, "Guard: the guard was stalled for")
    os.killpg(trial.pid, signal.SIGINT)
    says(page, "The trial was interrupted.")


def test_a_stroke_is_shown_chosen_and_ended_and_a_lost_console_shows(live, page):
    trial, _ = live("gait", "--duration", 999, "--set=player.cycles=null", robot="seamour1")
    expect(page.get_by_text("armed stroke c, cycle")).to_be_visible()
    page.get_by_role("button", name="End stroke").click()
    expect(page.get_by_text("armed no stroke")).to_be_visible()
    page.locator("input[value=c][role=combobox]").click()
    page.get_by_role("option", name="level").click()
    page.get_by_role("button", name="Start stroke").click()
    expect(page.get_by_text("armed stroke level, cycle")).to_be_visible()
    os.killpg(trial.pid, signal.SIGKILL)
    says(page, "The console has stopped")


def test_a_joined_console_ends_with_a_trial_that_is_killed(launch, page, port, tmp_path):
    trial = launch("run", "plume", "--realtime", "--out", tmp_path / "run")
    wait_for_message(tmp_path / "run", "/carl1/drive")
    console = launch("console", "--port", port)
    page.goto(console.stdout.readline().split()[-1])
    expect(page.get_by_text("carl1 (sim) armed")).to_be_visible()
    trial.kill()
    says(page, "The trial was killed.")
    wait_until(lambda: console.poll() == 0)


def test_a_trial_that_runs_to_its_end_says_so(launch, page, port, tmp_path):
    trial = launch(
        "run", "plume", "--live", "--port", port, "--duration", 5, "--out", tmp_path / "run"
    )
    address = trial.stderr.readline().split()[-1]
    trial.send_signal(signal.SIGSTOP)  # for as long as the browser needs
    page.goto(address)
    expect(page.get_by_text("carl1 (sim)")).to_be_visible()
    trial.send_signal(signal.SIGCONT)
    says(page, "The trial ran to its end.")

"""A pytest plug-in that says how to get what skipped tests need. NO_SKIPS=1 makes them fail."""

import os

import pytest

REMEDIES = {
    "chromium": "apt-get install chromium",
    "ffmpeg": "apt-get install ffmpeg",
    "npm": "apt-get install nodejs npm",
    "node": "apt-get install nodejs npm",
    "namespaces": "apt-get install iproute2 util-linux, and test as root",
    "tmpfs": "apt-get install util-linux, and allow user namespaces or test as root",
}
"""By a word in the reason for the skip."""
EXCUSED = {
    "launch_ros": "install ROS 2, and build with colcon as in docs/install.md",
    "tf2_msgs": "install ROS 2, and build with colcon as in docs/install.md",
    "../shared": "those files are kept beside the project, and only some machines have them",
}


def reasons(config):
    skipped = config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped", ())
    return sorted({report.longrepr[2].removeprefix("Skipped: ") for report in skipped})


def forbidden(reason):
    return bool(os.environ.get("NO_SKIPS")) and not any(word in reason for word in EXCUSED)


def pytest_sessionfinish(session):
    if not session.exitstatus and any(map(forbidden, reasons(session.config))):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def pytest_terminal_summary(terminalreporter, config):
    for reason in reasons(config):
        known = (how for word, how in (EXCUSED | REMEDIES).items() if word in reason.lower())
        verdict = "FAILED, since NO_SKIPS is set" if forbidden(reason) else "Skipped"
        terminalreporter.write_line(f"{verdict}: {reason}. To get it: {next(known, '.ci/run')}")

import json

from trials import messages, neuromast, neuromast_here

DEAD = "plant.faults=[{sensor: left exposed, kind: dead, at: 1}]"


def doctor(folder, *arguments):
    done = neuromast("doctor", "plume", "--json", *arguments, cwd=folder)
    result = json.loads(done.stdout)
    assert done.returncode == (0 if result["ready"] else 1)
    assert not list(folder.iterdir())
    return {c["subject"]: c["finding"] for c in result["checks"] if not c["passed"]}, result


def test_the_doctor_names_each_faulty_sensor_and_no_sound_one(tmp_path):
    faults = ("--set", f"carl1.{DEAD}", "--set", "carl2.plant.fails_at=1")
    found, result = doctor(tmp_path, "--robots", 3, *faults)
    assert found["node /carl1/pitot"] == "the left exposed sensor is dead"
    assert found["/carl2/imu"] == found["/carl2/pressures"] == "has fallen silent"
    third = {c["subject"]: c for c in result["checks"] if c["robot"] == "carl3"}
    assert third["/carl3/pressures"]["finding"] == "100 Hz"
    assert not found.keys() & third.keys()


def test_the_doctor_names_every_node_that_lacks_its_device(tmp_path):
    found, _ = doctor(tmp_path, "--robots", 2, "--set", "replace.pitot=own_nodes:Unplugged")
    assert found == dict.fromkeys(("/carl1/pitot", "/carl2/pitot"), "plug in the probe")


def test_a_run_whose_node_lacks_its_device_says_so_and_leaves_nothing(tmp_path):
    done = neuromast_here(
        "run", "plume", "--set", "replace.pitot=own_nodes:Unplugged", "--out", tmp_path / "run"
    )
    assert (done.returncode, done.stderr) == (2, "Error: /carl1/pitot: plug in the probe\n")
    assert not list(tmp_path.iterdir())


def test_a_lasting_fault_ends_the_trial_with_a_verdict(tmp_path):
    checks = "checks={patience: 1, end_trial: always}"
    folder = tmp_path / "run"
    done = neuromast("run", "plume", "--processes", "--set", DEAD, "--set", checks, "--out", folder)
    assert done.returncode == 1
    assert "Trial failed. node /carl1/pitot: the left exposed sensor is dead" in done.stdout
    assert "Verdict: repeat this trial." in done.stdout
    assert "the left exposed sensor is dead, from" in (folder / "report.html").read_text()
    assert len(messages(folder, "/carl1/pressures")) < 1000
    assert messages(folder, "/carl1/guard/state")[-1].reason == "the trial ended"


def test_a_simulated_fault_is_rehearsed_to_the_end(tmp_path):
    settings = ("--set", DEAD, "--set", "checks.patience=0.5", "--duration", 4, "--no-page")
    done = neuromast("run", "plume", "--realtime", *settings, "--out", tmp_path / "run")
    assert done.returncode == 0
    assert "Verdict: repeat this trial." in done.stdout

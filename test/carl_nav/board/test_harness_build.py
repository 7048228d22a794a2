from carl_nav.sim.harness_build import built_harness


def test_a_cut_library_is_built_again_and_a_sound_one_is_not(tmp_path, monkeypatch):
    monkeypatch.setenv("NEUROMAST_CACHE", str(tmp_path))
    compiler = tmp_path / "c++"  # the real one takes seconds
    compiler.write_text(
        '#!/bin/sh\nfor out; do :; done; echo library > "$out"; echo >> "$0.runs"\n'
    )
    compiler.chmod(0o755)
    monkeypatch.setenv("CXX", str(compiler))
    built_harness().write_text("lib")
    assert [built_harness().read_text() for _ in range(2)] == ["library\n"] * 2
    assert (tmp_path / "c++.runs").read_text() == "\n" * 2

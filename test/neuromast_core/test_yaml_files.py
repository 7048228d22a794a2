import pytest

from neuromast_core.errors import InputError
from neuromast_core.yaml_files import MAX_BYTES, parse_yaml, read_mapping, yaml_text

DOUBLING = "a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


def test_values_mean_what_people_mean_by_them():
    text = "day: 2027-01-32\nduration: 010\naddress: 0x41\nlength: 5:00\nbig: 1_000"
    content = parse_yaml(text, "mine.yaml")
    assert list(content.values()) == ["2027-01-32", 10, 65, 300, 1000]
    assert parse_yaml(yaml_text(content), "copy.yaml") == content


def test_robots_can_share_settings_through_an_alias():
    content = parse_yaml("a: &usual {x: 1, y: 2}\nb: {<<: *usual, y: 3}", "mine.yaml")
    assert content["b"] == {"x": 1, "y": 3}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (DOUBLING, "line 17: .* over 200,000 values"),
        ("a: &a [*a]", "over 200,000 values"),
        ("a: " + "[" * 100_000, "broken YAML"),
        ("a: 1\na: 2", "line 2: .*'a' is given twice"),
        ("a:\n\tb: 1", r"line 2: .*, in '\\tb: 1'"),
        ("#" * (MAX_BYTES + 1), "too large"),
    ],
    ids=["doubling", "endless", "deep", "repeated", "tab", "large"],
)
def test_a_file_past_the_limits_is_refused(tmp_path, text, message):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_mapping(tmp_path / "mine.yaml")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_reads_the_same_in_each_encoding(tmp_path, encoding):
    (path := tmp_path / "a.yaml").write_text("name: Bühne  # at 20 °C\n", encoding)
    assert read_mapping(path) == {"name": "Bühne"}

import numpy as np
import pytest

from neuromast_core import table_files, tables
from neuromast_core.errors import InputError
from neuromast_core.tables import read_table

CLEAN = "t,x,y\n0,1.5,-2\n0.1,1234.5,3e-2\n0.2,nan,4\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path)

    return read


def values(table):
    return [table.numbers(table.column(name)) for name in "txy"]


SAVED = {
    "clean": CLEAN,
    "semicolons and decimal commas": EUROPEAN,
    "tabs and decimal commas": EUROPEAN.replace(";", "\t"),
    "spaces and decimal commas": EUROPEAN.replace(";", "   "),
    "quoted decimal commas": '"' + EUROPEAN.replace(";", '","').replace("\n", '"\n"')[:-1],
    "comma and space": CLEAN.replace(",", ", "),
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "titles": "Trial 3, tank B, Tuesday\nrate,100\n\n" + CLEAN,
    "padded title": "Trial 3;;\n;;\n" + EUROPEAN,
    "empty rows": CLEAN.replace("\n", "\n,,\n\n"),
    "a row of units": CLEAN.replace("y\n", "y\ns,-,-\n"),
    "units and notes": "t,x,y,note\ns,m,m,\n" + CLEAN[6:].replace("\n", ",ok\n"),
    "capitals": CLEAN.upper(),
    "commented header": "# " + CLEAN + "# the end\n",
    "trailing separators": CLEAN.replace("\n", ",\n").replace("y,", "y"),
    "empty cell": CLEAN.replace("nan", ""),
    "typographic minus": CLEAN.replace("-2\n0.1", "−2\n0.1"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows-1252": ("Größe, 20 °C\n" + EUROPEAN).encode("cp1252"),
    "quoted names": CLEAN.replace("t,x,y", "'t','x','y'"),
    "summaries": CLEAN + "Mean,618,0.7\nSD,872,3\nmax,1234.5,4\n",
    "summaries in German": EUROPEAN + "Mittelwert;618;0,7\n",
    "summaries under labels": "run,t,x,y\na,0,1.5,-2\nb,0.1,1234.5,3e-2\nmean,0,618,-1\n"
    "c,0.2,,4\nAverage,0.1,618,0.7\nMin,0,1.5,-2\n",
    "a footer": CLEAN + "\nExported on 3 May, 14:05\nrows,3\nEnd of data\n",
    "notes": 't,note,x,y\n0,"a, b; c",1.5,-2\n0.1,,1234.5,3e-2\n0.2,lost,,4\n',
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_table_reads_the_same_however_it_was_saved(read, content):
    expected = [[0, 0.1, 0.2], [1.5, 1234.5, np.nan], [-2, 0.03, 4]]
    np.testing.assert_array_equal(values(read(content)), expected)


@pytest.mark.parametrize(
    "content",
    [
        "T [ms],X (mm),y_m_s\n1,2,3",
        "t/ms;x in mm;Y m/s\n1;2;3",
        "t [ms] x [mm] y [m/s]\n1 2 3",
        "t,x,y\nms,[mm],m/s\n1,2,3",
    ],
)
def test_units_are_parted_from_names(read, content):
    named = [(column.name, column.unit) for column in read(content).columns]
    assert named == [("t", "ms"), ("x", "mm"), ("y", "m/s")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("1.5", "1.5x"), r"line 2, column x: '1.5x' is not a plain number"),
        (CLEAN.replace("1.5", "1e999"), "line 2, column x: '1e999' is too large"),
        ("\n" + CLEAN + "0.3,1", "line 6: 2 values where the table has 3"),
        (CLEAN.replace("1.5", "1,5"), "line 2: 4 values"),
        (CLEAN + CLEAN, "line 5, column t: 't'"),
        (CLEAN.replace("1234.5", '"1'), "line 3: a quote is not closed"),
        ("t;x;y\n0;1,234;2\n", "line 2, column x: '1,234' may have a decimal comma or a thousands"),
        (EUROPEAN.replace("1234,5", "1.234"), "line 3, column x: '1.234' has a point"),
        ("t,x,y\n0,5,1,5,2,5\n", "line 2: these 6 values need a header"),
        ("t,x,X\n1,2,3", "2 columns named 'x'"),
        ("t,xx,y\n1,2,3", "did you mean 'xx'"),
        ("t,x,y\n", "no rows"),
        ("", "no rows"),
        (b"\x89PNG\r\n\x1a\n\0\0\0", "not a text table"),
    ],
)
def test_a_faulty_table_is_refused_by_line_and_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        values(read(content))


def test_rows_without_values_are_kept_at_either_end(read):
    table = read("t,who,how,x\nnan,,,nan\n1,a,b,2\n" + "3,,,\n" * 30)
    assert table.lines[0] == 2
    assert np.flatnonzero(table.numbers(table.column("x")) == 2).tolist() == [1]


def test_a_required_column_has_no_gaps(read):
    table = read(CLEAN)
    with pytest.raises(InputError, match="line 4, column x"):
        table.numbers(table.column("x"), required=True)


@pytest.mark.parametrize(
    ("limit", "fits"),
    [("BYTES", len(CLEAN)), ("LINES", 4), ("LINE_LENGTH", 17), ("COLUMNS", 3), ("CELLS", 9)],
)
def test_a_table_is_read_up_to_each_limit_and_refused_beyond(read, monkeypatch, limit, fits):
    module = tables if limit in ("COLUMNS", "CELLS") else table_files
    monkeypatch.setattr(module, f"MAX_{limit}", fits)
    assert len(read(CLEAN)) == 3
    monkeypatch.setattr(module, f"MAX_{limit}", fits - 1)
    with pytest.raises(InputError, match=f"too large.* {fits - 1} "):
        read(CLEAN)


def test_blocks_are_joined_with_their_line_numbers(read, monkeypatch):
    monkeypatch.setattr(tables, "BLOCK_CELLS", 6)
    table = read(SAVED["empty rows"])
    assert table.lines.tolist() == [4, 7, 10]
    assert table.numbers(table.column("y")).tolist() == [-2, 0.03, 4]


def test_trackers_tables_keep_their_rows_and_headings(shared_data):
    mosaic = read_table(shared_data / "tracking/mosaic_tracks.csv")
    assert (len(mosaic), mosaic.numbers(mosaic.column("x"))[0]) == (181, 64.504)
    poses = read_table(shared_data / "tracking/deeplabcut.csv")
    assert (len(poses), len(poses.columns)) == (149, 22)
    assert poses.columns[5].headings[-2:] == ("S1", "y")
    assert poses.numbers(poses.columns[5])[0] == 514.3858032226562

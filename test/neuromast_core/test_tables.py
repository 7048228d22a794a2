import numpy as np
import pytest
from openpyxl import Workbook

from neuromast_core import table_files, tables
from neuromast_core.errors import InputError
from neuromast_core.tables import read_table
from neuromast_core.unit_names import METRES

CLEAN = "t,x,y\n0,1.5,-2\n0.1,1234.5,3e-2\n0.2,nan,4\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(content, *choices):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, choices)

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
    "a word for a summary in every row": CLEAN.replace("\n", ",median\n").replace(
        "y,median", "y,f"
    ),
    "a last column with no name": ",,,error\nt,x,y,\n" + CLEAN[6:].replace("\n", ",0.1\n"),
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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_units_symbol_survives_each_encoding(read, encoding):
    table = read("°C;x (µm);a (°)\n1;2;3\n".encode(encoding))
    assert [column.header for column in table.columns] == ["°C", "x (µm)", "a (°)"]
    assert table.factor(table.column("x"), METRES, "m") == 1e-6


def test_a_workbook_reads_as_its_csv_would(tmp_path):
    book, path = Workbook(), tmp_path / "a.xlsx"
    book.active.append(["Only notes"])
    sheet = book.create_sheet("day 1")
    for row in (["Tank B"], [], [*"txy"], [0, 1.5, -2], [0.1, 1234.5, 0.03], [0.2, None, 4]):
        sheet.append(row)
    book.save(path)
    expected = [[0, 0.1, 0.2], [1.5, 1234.5, np.nan], [-2, 0.03, 4]]
    np.testing.assert_array_equal(values(read_table(path)), expected)
    book.create_sheet("day 2").append([1, 2])
    book.save(path)
    with pytest.raises(InputError, match=r"choose one, as in '.*a.xlsx:day 1'"):
        read_table(path)
    assert read_table(tmp_path / "a.xlsx:day 1").lines.tolist() == [4, 5, 6]
    path.write_text(CLEAN)
    with pytest.raises(InputError, match="not a sound workbook"):
        read_table(path)


@pytest.mark.parametrize(
    "content",
    ["Length Units,Millimeters\nt,x,y\n1,2,3", "positions in mm\nt x\n1 2", "t,x,unit\n1,2,mm"],
)
def test_a_unit_may_stand_in_a_title_or_a_column(read, content):
    table = read(content)
    assert table.factor(table.column("x"), METRES, "m") == 1e-3


def test_the_user_names_columns_by_heading_or_number_and_is_told_what_was_used(read):
    table = read("x,left,x,note\n1,2,3,a\n4,5,6,b\nNaN,NaN,NaN,\n", "x (mm)=left", "y=3")
    x, y = table.column("x"), table.column("y")
    assert (table.numbers(x) * table.factor(x, METRES, "m")).tolist() == [0.002, 0.005]
    assert table.numbers(y).tolist() == [3, 6]
    assert str(table.usage()).endswith(
        "used x [mm] from column 2, 'left', y from column 3, 'x'; 1 of 3 rows masked; "
        "not used: x, note"
    )


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        (["x"], "write it as NAME=HEADER"),
        (["x=up"], "no column is headed 'up'"),
        (["x (m)=x"], "the file says that it is in mm"),
        (["x=1", "x=2"], "each name and each column once"),
        (["speed=t"], "names nothing that is read here"),
        ([], r"'status' \(0, 4\) may mark bad rows"),
    ],
)
def test_no_choice_and_no_mark_is_dropped_in_silence(read, choices, message):
    def use():
        table = read("t,x (mm),status\n0,1,0\n1,2,4\n2,3,0\n", *choices)
        table.numbers(table.column("x"))
        table.usage()

    with pytest.raises(InputError, match=message):
        use()


@pytest.mark.parametrize(
    ("name", "sound"), [("mask", [1, 0, 1]), ("valid", [0, 1, 0]), ("ignore", [1, 1, 1])]
)
def test_each_answer_about_a_mark_is_taken(read, name, sound):
    table = read("t,status\n0,0\n1,4\n2,0\n", f"{name}=status")
    assert table.sound().tolist() == sound
    assert table.usage().rows == 3


@pytest.mark.parametrize(
    "times",
    [
        ("1700000000000", "1700043200000"),
        ("1700000000000000000", "1700043200000000000"),
        ("45244.25", "45244.75"),
        ("2023-11-14 18:00:00", "2023-11-15T06:00:00.0"),
        ("06:00:00", "18:00:00.0"),
    ],
)
def test_dates_and_times_of_day_become_seconds(read, times):
    table = read("date_time,p\n{},1\n{},2\n".format(*times))
    assert np.ptp(table.seconds(table.columns[0])) == pytest.approx(12 * 3600)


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

"""Tables as CSV and as Parquet."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute
import pyarrow.csv
import pyarrow.parquet

from neuromast_core.spreadsheets import FORMULA_START
from tank_trials.bags.export.table import Rows, Table


@contextmanager
def csv_file(path: Path, table: Table) -> Iterator[Callable[[Rows], None]]:
    schema = _schema(table)

    def write(rows: Rows) -> None:
        writer.write(pa.record_batch(list(map(_as_text, _arrays(rows, schema))), schema=schema))

    with pyarrow.csv.CSVWriter(str(path), schema) as writer:
        yield write


@contextmanager
def parquet_file(path: Path, table: Table) -> Iterator[Callable[[Rows], None]]:
    schema = _schema(table).with_metadata(
        {"topic": table.channel.topic, "type": table.channel.type}
    )
    texts = [field.name for field in schema if field.type == pa.string()]
    with pyarrow.parquet.ParquetWriter(path, schema, use_dictionary=texts) as writer:
        yield lambda rows: writer.write(pa.record_batch(_arrays(rows, schema), schema=schema))


def _schema(table: Table) -> Any:
    return pa.schema(
        (name, pa.string() if column.dtype == object else pa.from_numpy_dtype(column.dtype))
        for name, column in table.columns.items()
    )


def _arrays(rows: Rows, schema: Any) -> list[Any]:
    columns = ((field.type, *rows[field.name]) for field in schema)
    return [
        pa.array(values, kind, mask=None if there.all() else ~there)
        for kind, values, there in columns
    ]


def _as_text(array: Any) -> Any:
    if array.type != pa.string():
        return array
    return pyarrow.compute.replace_substring_regex(array, FORMULA_START, r"'\1")

"""Reading rosbag2's sqlite3 storage, without touching it."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tank_trials.bags.channels import Channel
from tank_trials.bags.storage import (
    MAX_RECORD_BYTES,
    TOO_LARGE,
    Admit,
    Record,
    Tally,
    no_room_for,
    scratch_room,
)

MAGIC = b"SQLite format 3\0"
BATCH_ROWS = 256
BATCH_BYTES = 1 << 22
MAX_SKIP = 1 << 40  # rows


def read_sqlite(path: Path, admit: Admit, tally: Tally) -> Iterator[list[Record]]:
    with path.open("rb") as file:
        header = file.read(18)
    if any(header) and not MAGIC.startswith(header[: len(MAGIC)]):
        tally.damage.append("it does not begin as an sqlite3 file does")
        tally.foreign = True
        return
    page = int.from_bytes(header[len(MAGIC) :], "big")
    try:
        with _opened(path, 1 << 16 if page == 1 else page) as database:
            channels = {number: admit(channel) for number, channel in _channels(database)}
            with suppress(sqlite3.DatabaseError):  # counted in the index, a tree of its own
                (tally.stored,) = database.execute("SELECT count(*) FROM messages").fetchone()
            yield from _messages(database, channels, tally)
    except (sqlite3.DatabaseError, UnicodeDecodeError, KeyError) as error:
        tally.damage.append(f"its tables cannot be read ({error})")


@contextmanager
def _opened(path: Path, page: int) -> Iterator[sqlite3.Connection]:
    """SQLite writes to a file to finish what a crash left in its journal, so that takes a copy."""
    journals = [path.with_name(path.name + end) for end in ("-wal", "-journal")]
    journals = [file for file in journals if file.is_file() and file.stat().st_size]
    size = path.stat().st_size
    whole = size - size % (page or 1)
    with ExitStack() as stack:
        uri = f"{path.resolve().as_uri()}?immutable=1"
        if journals or whole < size:
            if sum(file.stat().st_size for file in (path, *journals)) > scratch_room():
                raise no_room_for(path)
            scratch = Path(stack.enter_context(TemporaryDirectory()))
            for file in (path, *journals):
                shutil.copyfile(file, scratch / file.name)
            os.truncate(scratch / path.name, whole)  # or SQLite makes up the rest as zeros
            uri = (scratch / path.name).as_uri()
        database = stack.enter_context(closing(sqlite3.connect(uri, uri=True)))
        database.execute("PRAGMA writable_schema = ON")  # accepts a file that was cut short
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_RECORD_BYTES)
        yield database


def _channels(database: sqlite3.Connection) -> Iterator[tuple[int, Channel]]:
    """Each release has added columns or tables: QoS in Foxy, hashes and definitions in Iron."""

    def rows(table: str) -> list[dict[str, Any]]:
        cursor = database.execute(f"SELECT * FROM {table}")
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor]

    defined = database.execute("PRAGMA table_info(message_definitions)").fetchall()
    definitions = {row["topic_type"]: row for row in rows("message_definitions")} if defined else {}
    for row in rows("topics"):
        definition = definitions.get(row["type"], {})
        channel = Channel(
            topic=str(row["name"]),
            type=str(row["type"]),
            definition=str(definition.get("encoded_message_definition", "")),
            type_hash=str(row.get("type_description_hash", "")),
            qos=str(row.get("offered_qos_profiles", "")),
            encoding=str(definition.get("encoding", "ros2msg")),
            serialization=str(row["serialization_format"]),
        )
        yield row["id"], channel


def _messages(
    database: sqlite3.Connection, channels: dict[int, Channel | None], tally: Tally
) -> Iterator[list[Record]]:
    """At a damaged page it goes row by row, and then skips ever further until rows read again."""
    wanted = ",".join(str(int(number)) for number, channel in channels.items() if channel)
    query = (
        f"SELECT id, topic_id, timestamp, CASE WHEN topic_id IN ({wanted}) THEN data ELSE x'' END "
        "FROM messages WHERE id > ? ORDER BY id LIMIT ?"
    )
    last, skip, limit, damaged = -1, 0, BATCH_ROWS, False
    while skip < MAX_SKIP:
        try:
            rows = _batch(database.execute(query, (last + skip, limit)))
            if rows and rows[-1][0] <= last:
                raise sqlite3.DatabaseError("rows out of order")
        except (sqlite3.DatabaseError, OverflowError) as error:
            if isinstance(error, sqlite3.DataError):
                tally.damage.append(TOO_LARGE)
            skip, limit, damaged = (0 if limit > 1 else skip + skip // 8 + 1), 1, True
            continue
        if not rows:
            break
        sound = [
            (channels[number], time, payload)
            for _, number, time, payload in rows
            if number in channels and type(time) is int and type(payload) is bytes
        ]
        damaged |= len(sound) < len(rows)
        tally.read += len(sound)
        tally.fraction = min(tally.read / (tally.stored or MAX_SKIP), 1)
        yield [(channel, time, payload) for channel, time, payload in sound if channel]
        last, skip, limit = rows[-1][0], 0, min(2 * limit, BATCH_ROWS)
    if damaged:
        tally.damage.append("damaged or missing pages were skipped")


def _batch(cursor: sqlite3.Cursor) -> list[Any]:
    """Its first rows, or all; a camera's are too large to hold by the hundred."""
    rows, size = [], 0
    with closing(cursor):
        for row in cursor:
            rows.append(row)
            if type(row[3]) is bytes and (size := size + len(row[3])) > BATCH_BYTES:
                break
    return rows

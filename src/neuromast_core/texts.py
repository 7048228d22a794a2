"""Text as Windows, spreadsheets and editors save it."""

from charset_normalizer import CharsetMatch, from_bytes

ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]


def decoded(content: bytes) -> CharsetMatch | None:
    """`str` gives the text, and `.encoding` its encoding. None if it is not text."""
    # Judged as prose, a table's lone `θ` or `µ` looks like a fault, so no sample is judged.
    return from_bytes(content, steps=1, chunk_size=0, cp_isolation=ENCODINGS).best()

"""CSV, as people really save it. Every cell stays text, and original rows keep their bytes.

`reader.py` opens a table in steps: `encoding`, `sniffing` for the dialect, `header`, then `parts`
and `cutting` for each file. `piece.py` parses a range of bytes, and `writer.py` writes.
"""

"""Tables in files, in and out.

`format.py` says what a file format must provide, `registry.py` lists the formats, and each has a
package of its own. Reading starts at `source.py`, and writing at `outputs.py`.
"""

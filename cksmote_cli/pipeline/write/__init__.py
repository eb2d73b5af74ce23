"""The last pass: copy the original rows, then build and append the new ones.

`tables.py` runs it. Each output is a list of stages (`originals`, `additions`, `provenance`),
whose jobs `stages.py` shares out and writes in order.
"""

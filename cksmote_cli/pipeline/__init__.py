"""The passes over a table, in order: split, sample, assign, write.

Between them, `profile.py` decides what the columns are and `plan.py` decides the new rows. Each
returns its result and changes nothing that it is given. `api.py` chains them.
"""

"""Every option, declared once with its help and its limits. Imports no heavy library.

The command line makes its flags from these declarations, and the Python classes inherit them as
parameters. `None` always means that the value is chosen automatically.
"""

"""Source code that runs on a board. The exporter reads these files as text.

An exported model is assembled from model.py, search.py and viper.py, whose upper-case names
are declared in placeholders.py. They keep to what MicroPython 1.9 has: builtins, `math` and
`struct`, and no f-strings.

A board holds the whole parsed file in its heap, where each function and each comprehension
costs about 300 bytes, so these templates prefer loops. Comments cost nothing, and those on a
line of their own are copied.
"""

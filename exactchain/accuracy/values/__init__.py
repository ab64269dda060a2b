"""Files of approximate values, as R, pandas, NumPy and spreadsheets print and write them.

files       from bytes to the tables that they could be, through `layouts`, `valuations` and `zeros`
matching    the one table that fits the question, through `vectors` and `matrices`
reports     the logs and results of PRISM and Storm, which hold answers from the start
"""

"""Reads each kind of workbook as sheets of the cells that are filled, so that empty space costs nothing."""

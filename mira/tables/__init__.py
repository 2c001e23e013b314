"""Tables as people and spreadsheets save them: CSV, XLSX and JSON Lines."""

from mira.tables.layout import Layout
from mira.tables.reading import read_table
from mira.tables.table import Row, Table
from mira.tables.writing import write_csv

__all__ = ["Layout", "Row", "Table", "read_table", "write_csv"]

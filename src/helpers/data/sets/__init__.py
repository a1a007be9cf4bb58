"""The book's data sets: a file for each source, with its addresses, its parser and its rows."""

"""Workbooks, the statistics packages’ files and Parquet. These run in isolation."""

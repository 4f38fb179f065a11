"""The SQLite file: schema, connections, the write path and queries. All SQL is here."""

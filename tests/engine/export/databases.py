"""The three databases behind one interface."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager
from datetime import time
from pathlib import Path

import duckdb
import pandas as pd
import psycopg
from engine.export.cases import records
from programs import require

TYPES = {"f": "DOUBLE PRECISION", "i": "BIGINT", "b": "BOOLEAN", "M": "TIMESTAMP", "O": "TEXT"}


def sql_type(column):
    clocks = {"time": "TIME", "timedelta64": "INTERVAL"}
    return clocks.get(pd.api.types.infer_dtype(column)) or TYPES[column.dtype.kind]


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


class Database:
    def __init__(self, dialect, connection):
        self.dialect, self.connection = dialect, connection

    def load(self, rows, table="data", types=None):
        types = {name: sql_type(column) for name, column in rows.items()} | (types or {})
        columns = ", ".join(f"{quoted(name)} {kind}" for name, kind in types.items())
        self.connection.execute(f"DROP TABLE IF EXISTS {table}")
        self.connection.execute(f"CREATE TABLE {table} ({columns})")
        values = [
            [self._stored(value, types[name]) for name, value in row.items()]
            for row in records(rows)
        ]
        marks = ", ".join(["%s" if self.dialect == "postgresql" else "?"] * len(types))
        cursor = self.connection.cursor() if self.dialect == "postgresql" else self.connection
        cursor.executemany(f"INSERT INTO {table} VALUES ({marks})", values)

    def _stored(self, value, kind):
        if isinstance(value, pd.Timestamp):
            return str(value) if self.dialect == "sqlite" else value.to_pydatetime()
        if isinstance(value, pd.Timedelta):
            return value.total_seconds() if self.dialect == "sqlite" else value.to_pytimedelta()
        if isinstance(value, time) and self.dialect == "sqlite":
            return str(value)
        return None if kind != TYPES["f"] and pd.isna(value) else value

    def run(self, query):
        """The result's column names, and its rows."""
        cursor = self.connection.execute(query)
        return [column[0] for column in cursor.description], cursor.fetchall()


@contextmanager
def connected(dialect):
    if dialect == "postgresql":
        with postgres_server() as folder:
            settings = {"host": folder, "port": 5432, "user": "tester", "dbname": "postgres"}
            with psycopg.connect(**settings, autocommit=True) as connection:
                yield Database(dialect, connection)
    else:
        with closing(
            (sqlite3 if dialect == "sqlite" else duckdb).connect(":memory:")
        ) as connection:
            yield Database(dialect, connection)


@contextmanager
def postgres_server():
    """A server of its own, which listens only on a socket in the folder that this gives."""
    initdb = require("PostgreSQL")
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    with tempfile.TemporaryDirectory(prefix="ebm-") as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [Path(initdb).with_name(program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, timeout=120)

        run("initdb", "-U", "tester", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        options = f"-k {folder} -p 5432 -c listen_addresses= -c fsync=off -c timezone=KST-9"
        run("pg_ctl", "start", "--wait", "-l", f"{folder}/log", "-o", options)
        try:
            yield folder
        finally:
            run("pg_ctl", "stop", "--wait", "-m", "immediate")

"""Opens a store's views with no rollmill, and prints what each holds."""

import json
import sys
from pathlib import Path

import duckdb

store = sys.argv[1]
database = duckdb.connect("views.duckdb")
database.execute("set variable rollmill_store = ?", [store])
database.execute(Path(store, "views.sql").read_text())
names = database.sql("select schema_name, view_name from duckdb_views() where not internal").fetchall()
counts = {f"{schema}.{name}": database.sql(f'select count(*) from {schema}."{name}"').fetchall()[0][0] for schema, name in names}
reward, chance = database.sql("select avg(reward), pass_at_k(10, 3, 5) from results").fetchall()[0]
print(json.dumps({"counts": counts, "reward": reward, "chance": chance}))

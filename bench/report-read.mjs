// Has DuckDB read every column of the Parquet files that a JSON file lists. "explain analyze" runs the scan and discards its rows.
import { readFileSync } from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';

const files = JSON.parse(readFileSync(process.argv[2], 'utf8')).map((file) => `'${file}'`);
const instance = await DuckDBInstance.create(':memory:', { enable_external_file_cache: 'false' });
await (await instance.connect()).run(`explain analyze select * from read_parquet([${files}])`);

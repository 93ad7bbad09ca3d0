// Runs one COPY statement, from a file, and prints how many rows it wrote.
import { readFileSync } from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';

const instance = await DuckDBInstance.create(':memory:', { enable_external_file_cache: 'false' });
const result = await (await instance.connect()).run(readFileSync(process.argv[2], 'utf8'));
console.log(result.rowsChanged);

import {
  DuckDBArrayValue,
  DuckDBDecimalValue,
  DuckDBListValue,
  DuckDBMapValue,
  type DuckDBResult,
  DuckDBStructValue,
  type DuckDBType,
  DuckDBTypeId,
  type DuckDBValue,
} from '@duckdb/node-api';

/** What a query gives. An integer too large for a number stays a bigint, and times are text. */
export type Value = null | boolean | number | bigint | string | Value[] | { [key: string]: Value };

/** Some of a query's rows. A query with no rows gives one empty batch, which still has the columns. */
export interface RowBatch {
  columns: { name: string; type: DuckDBType }[];
  rows: Value[][];
}

function plainValue(value: DuckDBValue, type: DuckDBType): Value {
  if (typeof value === 'string') return type.alias === 'JSON' ? (JSON.parse(value) as Value) : value;
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  if (value === null || typeof value !== 'object') return value;
  if (value instanceof DuckDBDecimalValue) return Number(value.toString());
  if ((value instanceof DuckDBListValue || value instanceof DuckDBArrayValue) && 'valueType' in type) {
    return value.items.map((item) => plainValue(item, type.valueType));
  }
  if (value instanceof DuckDBMapValue && type.typeId === DuckDBTypeId.MAP) {
    return Object.fromEntries(
      value.entries.map((entry) => [String(entry.key), plainValue(entry.value, type.valueType)]),
    );
  }
  if (value instanceof DuckDBStructValue && type.typeId === DuckDBTypeId.STRUCT) {
    return Object.fromEntries(
      Object.entries(value.entries).map(([name, field]) => [
        name,
        plainValue(field, type.typeForEntry(name)),
      ]),
    );
  }
  return String(value);
}

export async function* rowBatches(result: DuckDBResult): AsyncGenerator<RowBatch> {
  const columns = result
    .deduplicatedColumnNames()
    .map((name, index) => ({ name, type: result.columnType(index) }));
  let isEmpty = true;
  for await (const rows of result.yieldRows()) {
    isEmpty = false;
    yield {
      columns,
      rows: rows.map((row) => columns.map(({ type }, index) => plainValue(row[index] ?? null, type))),
    };
  }
  if (isEmpty) yield { columns, rows: [] };
}

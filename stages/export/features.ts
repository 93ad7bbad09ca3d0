import { type DuckDBType, DuckDBTypeId } from '@duckdb/node-api';

const { BOOLEAN, TINYINT, SMALLINT, INTEGER, BIGINT, UTINYINT, USMALLINT, UINTEGER, UBIGINT } = DuckDBTypeId;
const { FLOAT, DOUBLE, DECIMAL, DATE, TIMESTAMP, LIST, ARRAY, STRUCT } = DuckDBTypeId;

const DTYPES: Partial<Record<DuckDBTypeId, string>> = {
  [BOOLEAN]: 'bool',
  [TINYINT]: 'int8',
  [SMALLINT]: 'int16',
  [INTEGER]: 'int32',
  [BIGINT]: 'int64',
  [UTINYINT]: 'uint8',
  [USMALLINT]: 'uint16',
  [UINTEGER]: 'uint32',
  [UBIGINT]: 'uint64',
  [FLOAT]: 'float32',
  [DOUBLE]: 'float64',
  [DECIMAL]: 'float64',
  [DATE]: 'date32',
  [TIMESTAMP]: 'timestamp[us]',
};

type Feature = { dtype: string } | { struct: object[] } | { list: unknown };

function featureOf(type: DuckDBType): Feature {
  if (type.typeId === STRUCT)
    return { struct: featuresOf(type.entryNames.map((name) => ({ name, type: type.typeForEntry(name) }))) };
  if (type.typeId !== LIST && type.typeId !== ARRAY)
    return { dtype: type.alias === 'JSON' ? 'json' : (DTYPES[type.typeId] ?? 'string') };
  const item = featureOf(type.valueType);
  return { list: 'list' in item ? item : Object.values(item)[0] };
}

/** Columns as a card declares them to Python's `datasets`, which would else guess their types from the first rows. */
export const featuresOf = (columns: { name: string; type: DuckDBType }[]): object[] =>
  columns.map(({ name, type }) => ({ name, ...featureOf(type) }));

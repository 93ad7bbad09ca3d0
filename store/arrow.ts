import { type DuckDBType, DuckDBTypeId } from '@duckdb/node-api';
import {
  Bool,
  type DataType,
  Field,
  Float64,
  Int64,
  List,
  Struct,
  Table,
  Utf8,
  vectorFromArray,
} from 'apache-arrow';
import type { RowBatch, Value } from './values.ts';

interface Mapping {
  type: DataType;
  convert(value: Value): unknown;
}

const {
  TINYINT,
  SMALLINT,
  INTEGER,
  BIGINT,
  UTINYINT,
  USMALLINT,
  UINTEGER,
  FLOAT,
  DOUBLE,
  DECIMAL,
  UBIGINT,
  HUGEINT,
} = DuckDBTypeId;
const INTEGERS = [TINYINT, SMALLINT, INTEGER, BIGINT, UTINYINT, USMALLINT, UINTEGER];
const REALS = [FLOAT, DOUBLE, DECIMAL, UBIGINT, HUGEINT];

const orNull = (type: DataType, convert: (value: Value) => unknown): Mapping => ({
  type,
  convert: (value) => (value === null ? null : convert(value)),
});

/** Types come from the query, never from its values. Maps and JSON become JSON text, and times become text. */
function mappingOf(type: DuckDBType): Mapping {
  if (type.typeId === DuckDBTypeId.BOOLEAN) return orNull(new Bool(), (value) => value);
  if (INTEGERS.includes(type.typeId)) return orNull(new Int64(), (value) => BigInt(value as number));
  if (REALS.includes(type.typeId)) return orNull(new Float64(), Number);
  if (type.typeId === DuckDBTypeId.LIST || type.typeId === DuckDBTypeId.ARRAY) {
    const item = mappingOf(type.valueType);
    return orNull(new List(new Field('item', item.type, true)), (value) =>
      (value as Value[]).map(item.convert),
    );
  }
  if (type.typeId === DuckDBTypeId.STRUCT) {
    const fields = type.entryNames.map((name) => ({ name, ...mappingOf(type.typeForEntry(name)) }));
    return orNull(new Struct(fields.map((field) => new Field(field.name, field.type, true))), (value) =>
      Object.fromEntries(
        fields.map(({ name, convert }) => [name, convert((value as Record<string, Value>)[name] ?? null)]),
      ),
    );
  }
  const isJson = type.alias === 'JSON' || type.typeId === DuckDBTypeId.MAP;
  return orNull(new Utf8(), isJson ? (value) => JSON.stringify(value) : String);
}

export function toArrow({ columns, rows }: RowBatch): Table {
  const vectors = columns.map(({ name, type }, index) => {
    const mapping = mappingOf(type);
    return [
      name,
      vectorFromArray(
        rows.map((row) => mapping.convert(row[index] ?? null)),
        mapping.type,
      ),
    ] as const;
  });
  return new Table(Object.fromEntries(vectors));
}

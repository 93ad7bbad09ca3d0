import type { z } from 'zod';

/** Column names with their DuckDB types, in order. */
export type Columns = Record<string, string>;

export const quoteName = (name: string): string => `"${name.replaceAll('"', '""')}"`;

/** Anything without a closer match is kept as JSON. */
export function columnType(schema: z.core.$ZodType): string {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  switch (def.type) {
    case 'optional':
    case 'nullable':
    case 'default':
      return columnType(def.innerType);
    case 'pipe':
      return columnType(def.out);
    case 'string':
    case 'enum':
      return 'VARCHAR';
    case 'boolean':
      return 'BOOLEAN';
    case 'number':
      return (schema as z.ZodNumber).format?.includes('int') ? 'BIGINT' : 'DOUBLE';
    case 'array':
      return `${columnType(def.element)}[]`;
    case 'record':
      return `MAP(VARCHAR, ${columnType(def.valueType)})`;
    case 'object': {
      const fields = Object.entries(columnsOf(def.shape)).map(([name, type]) => `${quoteName(name)} ${type}`);
      return `STRUCT(${fields.join(', ')})`;
    }
    default:
      return 'JSON';
  }
}

export function columnsOf(shape: z.core.$ZodShape): Columns {
  return Object.fromEntries(Object.entries(shape).map(([name, schema]) => [name, columnType(schema)]));
}

/** The type that holds the values of both. */
export function widerType(a: string, b: string): string {
  if (a === b) return a;
  return [a, b].every((type) => type === 'BIGINT' || type === 'DOUBLE') ? 'DOUBLE' : 'VARCHAR';
}

export function mergeColumns(all: readonly Columns[]): Columns {
  const merged = new Map<string, string>();
  for (const [name, type] of all.flatMap((columns) => Object.entries(columns))) {
    merged.set(name, widerType(merged.get(name) ?? type, type));
  }
  return Object.fromEntries(merged);
}

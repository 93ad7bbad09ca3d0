import type { ResponseFormatJSONSchema } from 'openai/resources/shared';
import { isPlainObject } from '../../schemas/hash.ts';
import type { JsonSchema } from '../../schemas/model.ts';

// OpenAI's strict mode refuses a schema that goes beyond these.
const STRICT_KEYWORDS = new Set([
  ...['type', 'enum', 'const', 'anyOf', '$ref', '$defs', '$schema', 'title', 'description'],
  ...['properties', 'required', 'additionalProperties', 'items', 'minItems', 'maxItems', 'pattern', 'format'],
  ...['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'],
]);
const STRICT_FORMATS = /^(?:date-time|time|date|duration|email|hostname|ipv4|ipv6|uuid)$/;
const STRICT_DEPTH = 10;
const STRICT_ENUM_VALUES = 1000;

/** The schema as strict mode takes it, or nothing if it breaks a rule. Only a type that is implied is added. */
function strictly(root: JsonSchema): JsonSchema | undefined {
  const copy = structuredClone(root);
  let enumValues = 0;

  function fits(schema: unknown, depth: number): boolean {
    if (!isPlainObject(schema) || depth > STRICT_DEPTH) return false;
    const keywords = Object.keys(schema);
    if (!keywords.every((keyword) => STRICT_KEYWORDS.has(keyword))) return false;
    if (schema.$ref) return keywords.length === 1;
    if (schema.format && !STRICT_FORMATS.test(String(schema.format))) return false;
    const values = [schema.enum ?? schema.const ?? []].flat();
    enumValues += values.length;
    const [implied, ...others] = new Set(values.map((value) => typeof value));
    if (implied && implied !== 'object' && others.length === 0) schema.type ??= implied;

    const types = [schema.type ?? []].flat();
    const required = [schema.required].flat();
    const properties = Object.entries(schema.properties ?? {});
    const isClosed =
      schema.additionalProperties === false &&
      'properties' in schema &&
      properties.every(([name]) => required.includes(name));
    const beside = [schema.anyOf ?? [], Object.values(schema.$defs ?? {})].flat();
    return (
      (types.length > 0 || 'anyOf' in schema) &&
      (!types.includes('object') || isClosed) &&
      (!types.includes('array') || fits(schema.items, depth + 1)) &&
      properties.every(([, one]) => fits(one, depth + 1)) &&
      beside.every((one) => fits(one, depth))
    );
  }

  const isStrict = copy.type === 'object' && !copy.anyOf && fits(copy, 0) && enumValues <= STRICT_ENUM_VALUES;
  return isStrict ? copy : undefined;
}

export function responseFormat(schema: JsonSchema): ResponseFormatJSONSchema {
  const strict = strictly(schema);
  return {
    type: 'json_schema',
    json_schema: { name: 'reply', schema: strict ?? schema, strict: strict && true },
  };
}

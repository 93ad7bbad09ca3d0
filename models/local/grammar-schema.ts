import { z } from 'zod';
import { UsageError } from '../../schemas/errors.ts';
import { isPlainObject } from '../../schemas/hash.ts';
import type { JsonSchema } from '../../schemas/model.ts';

/** llama.cpp refuses some larger counts, and takes others to mean no limit. */
const MAX_COUNT = 1000;

/** Keywords that allow or forbid nothing. */
const ANNOTATIONS = ['title', 'description', 'default', 'examples', '$schema', '$id', '$comment'];

const count = z.int().min(0).max(MAX_COUNT).optional();
const literal = z.union([z.string(), z.number(), z.boolean(), z.null()]);
const part = z.unknown().optional();
const parts = z.record(z.string(), z.unknown()).optional();
const typeName = z.enum(['object', 'array', 'string', 'integer', 'number', 'boolean', 'null']);

/** The keywords that a grammar can hold a reply to. */
const keywordsSchema = z.strictObject({
  type: z.union([typeName, z.array(typeName).min(1)]).optional(),
  const: literal.optional(),
  enum: z.array(literal).min(1).optional(),
  anyOf: z.array(part).min(1).optional(),
  oneOf: z.array(part).min(1).optional(),
  $ref: z.string().optional(),
  $defs: parts,
  properties: parts,
  required: z.array(z.string()).optional(),
  additionalProperties: part,
  items: part,
  prefixItems: z.array(part).optional(),
  minItems: count,
  maxItems: count,
  minLength: count,
  maxLength: count,
  format: z.enum(['date', 'time', 'date-time']).optional(),
  minimum: z.int().optional(),
  maximum: z.int().optional(),
});
type Keywords = z.infer<typeof keywordsSchema>;

function refuse(place: string, problem: string): never {
  throw new UsageError(`A local model cannot keep to ${place}: ${problem}`);
}

function keywordsOf(schema: unknown, place: string): Keywords {
  if (!isPlainObject(schema)) refuse(place, 'give an object with a "type".');
  const { data, error } = keywordsSchema.safeParse(
    Object.fromEntries(Object.entries(schema).filter(([keyword]) => !ANNOTATIONS.includes(keyword))),
  );
  const [issue] = error?.issues ?? [];
  if (data || !issue) return data ?? {};
  if (issue.code === 'unrecognized_keys') refuse(`${place}.${issue.keys[0]}`, 'remove it, or use a server.');
  refuse([place, ...issue.path].join('.'), `${issue.message}.`);
}

/** The whole numbers between the bounds, since a grammar knows no order of numbers. */
function range({ minimum = -Infinity, maximum = Infinity }: Keywords, type: string, place: string): number[] {
  const length = maximum - minimum + 1;
  if (type === 'integer' && length >= 1 && length <= MAX_COUNT)
    return Array.from({ length }, (_, at) => minimum + at);
  refuse(place, `bounds work only on an integer that has both, and at most ${MAX_COUNT} values.`);
}

/** node-llama-cpp looks at one keyword of these, and ignores what stands beside it. */
function checkAlone(keywords: Keywords, place: string): void {
  const names = Object.keys(keywords).filter((name) => name !== 'type' && name !== '$defs');
  const lone = names.find((name) => ['const', 'enum', 'anyOf', 'oneOf', '$ref', 'format'].includes(name));
  if (lone && names.length > 1) refuse(place, `"${lone}" must stand alone, beside at most a "type".`);
}

/**
 * Rewrites a JSON Schema in the subset that node-llama-cpp reads, and refuses one whose grammar
 * would allow a reply that breaks it. Every property is written, in order, whether required or not.
 */
export function grammarSchema(root: JsonSchema): JsonSchema {
  const defined = Object.keys(keywordsOf(root, 'schema').$defs ?? {}).map((name) => `#/$defs/${name}`);
  const each = (named: Keywords['properties'], place: string): JsonSchema =>
    Object.fromEntries(
      Object.entries(named ?? {}).map(([name, one]) => [name, rewrite(one, `${place}.${name}`)]),
    );
  const all = (listed: unknown[], place: string): JsonSchema[] =>
    listed.map((one, at) => rewrite(one, `${place}.${at}`));

  function ofType(type: string, keywords: Keywords, place: string): JsonSchema {
    const { properties = {}, required = [], additionalProperties: others, items, prefixItems } = keywords;
    if (type === 'object') {
      const missing = required.find((name) => !Object.hasOwn(properties, name));
      if (missing !== undefined) refuse(`${place}.required`, `add "${missing}" to "properties".`);
      const additionalProperties = isPlainObject(others)
        ? rewrite(others, `${place}.additionalProperties`)
        : (others ?? !keywords.properties);
      return { type, properties: each(properties, `${place}.properties`), additionalProperties };
    }
    if (type === 'array') {
      const { minItems, maxItems } = keywords;
      return {
        type,
        minItems,
        maxItems,
        items: items === undefined ? undefined : rewrite(items, `${place}.items`),
        prefixItems: prefixItems && all(prefixItems, `${place}.prefixItems`),
      };
    }
    const { minimum, maximum, minLength, maxLength, format } = keywords;
    const isBounded = (type === 'integer' || type === 'number') && (minimum ?? maximum) !== undefined;
    return isBounded ? { enum: range(keywords, type, place) } : { type, minLength, maxLength, format };
  }

  function rewrite(schema: unknown, place: string): JsonSchema {
    const keywords = keywordsOf(schema, place);
    checkAlone(keywords, place);
    const { type, $ref, anyOf, oneOf = anyOf } = keywords;
    if ($ref !== undefined)
      return defined.includes($ref) ? { $ref } : refuse(`${place}.$ref`, 'name one of the root\'s "$defs".');
    if (oneOf) return { oneOf: all(oneOf, `${place}.${anyOf ? 'anyOf' : 'oneOf'}`) };
    if (keywords.const !== undefined || keywords.enum) return { enum: keywords.enum ?? [keywords.const] };
    if (!type) refuse(place, 'give it a "type".');
    return Array.isArray(type)
      ? { oneOf: type.map((one) => ofType(one, keywords, place)) }
      : ofType(type, keywords, place);
  }

  return { ...rewrite(root, 'schema'), $defs: each(root.$defs as Keywords['$defs'], 'schema.$defs') };
}

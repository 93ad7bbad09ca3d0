import { Ajv, type ValidateFunction } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';

const compiled = new Map<string, ValidateFunction>();

/** Draft 2020-12, or draft 7 where `$schema` names it. An unknown keyword throws, since a misspelt one would pass everything. */
export function validatorFor(schema: Record<string, unknown>): ValidateFunction {
  const key = JSON.stringify(schema);
  if (!compiled.has(key)) {
    const Validator = String(schema.$schema).includes('draft-07') ? Ajv : Ajv2020;
    const ajv = new Validator({
      strictTypes: false,
      strictTuples: false,
      ownProperties: true,
      multipleOfPrecision: 9,
    });
    compiled.set(key, formats.default(ajv).compile(schema));
  }
  return compiled.get(key) as ValidateFunction;
}

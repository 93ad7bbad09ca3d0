import { z } from 'zod';
import { describeFault, SettingError, type SettingFault } from './errors.ts';
import { unknownName } from './names.ts';
import { preview } from './text.ts';

const KINDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a map of keys and values',
  record: 'a map of keys and values',
};

const show = (value: unknown): string =>
  preview(
    typeof value === 'number' || typeof value === 'bigint' ? String(value) : (JSON.stringify(value) ?? ''),
    40,
  );

function explain(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'unrecognized_keys': {
      const valid = Object.keys((issue.inst as z.ZodObject).shape);
      return issue.keys.map((key) => unknownName('key', key, valid)).join('\n');
    }
    case 'invalid_type': {
      const kind = KINDS[issue.expected] ?? issue.expected;
      return issue.input === undefined
        ? `Missing. Give ${kind}.`
        : `Expected ${kind}, not ${show(issue.input)}.`;
    }
    case 'invalid_value': {
      const valid = issue.values.map(String);
      if (issue.input === undefined) return `Missing. Choose from: ${valid.join(', ')}.`;
      return unknownName('value', String(issue.input), valid);
    }
    case 'too_small':
      if (issue.origin !== 'number') return undefined;
      return `Must be ${issue.inclusive ? 'at least' : 'above'} ${issue.minimum}, not ${show(issue.input)}.`;
    case 'too_big':
      if (issue.origin !== 'number') return undefined;
      return `Must be ${issue.inclusive ? 'at most' : 'below'} ${issue.maximum}, not ${show(issue.input)}.`;
    case 'invalid_key':
      return issue.issues[0]?.message;
    default:
      return undefined;
  }
}

function faultsOf(error: z.ZodError): SettingFault[] {
  const unknownKeys = error.issues.flatMap((issue) => {
    if (issue.code !== 'unrecognized_keys') return [];
    const messages = issue.message.split('\n');
    return issue.keys.map((key, index) => ({ path: [...issue.path, key], message: messages[index] ?? '' }));
  });
  // A misspelt key also makes the right one missing; the misspelling is the thing to mend.
  return unknownKeys.length > 0 ? unknownKeys : error.issues.map(({ path, message }) => ({ path, message }));
}

export type Checked<T> = { value: T; faults?: undefined } | { faults: SettingFault[] };

export function check<T>(schema: z.ZodType<T>, input: unknown): Checked<T> {
  // Passing an error map slows zod down, so the wording is worked out only after a failure.
  const quick = z.safeParse(schema, input);
  if (quick.success) return { value: quick.data };
  return { faults: faultsOf(z.safeParse(schema, input, { error: explain }).error ?? quick.error) };
}

export function parseSettings<T>(schema: z.ZodType<T>, input: unknown): T {
  const checked = check(schema, input);
  if (checked.faults) throw new SettingError(checked.faults);
  return checked.value;
}

/** Checks what task code returned. A fault here is the code's, so it is no mistake of usage. */
export function parseOutput<T>(schema: z.ZodType<T>, output: unknown, subject: string): T {
  const checked = check(schema, output);
  if (checked.faults)
    throw new Error(`${subject} is not valid. ${checked.faults.map(describeFault).join(' ')}`);
  return checked.value;
}

export const isRequired = (schema: z.core.$ZodType): boolean => !z.safeParse(schema, undefined).success;

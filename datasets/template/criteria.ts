import { z } from 'zod';
import { messageOf } from '../../schemas/errors.ts';
import { columnKey } from '../../schemas/names.ts';
import { judgeEquivalence } from '../judges/equivalence.ts';
import { showReasoning } from '../judges/material.ts';
import { rivals } from '../judges/pairwise.ts';
import { reasoningIn } from '../likelihood/reasoner.ts';
import { mode } from '../likelihood/vr-cli.ts';
import { tolerance } from '../reasoning/question-answer.ts';
import { validatorFor } from './json-schema.ts';
import { columnsIn, templateText } from './placeholders.ts';

/** Makes a fault of whatever `compile` throws. */
const compiles =
  <Value>(compile: (value: Value) => unknown) =>
  (value: Value, context: z.RefinementCtx): void => {
    try {
      compile(value);
    } catch (error) {
      context.addIssue(messageOf(error));
    }
  };

const weight = z.number().default(1);
const tag = z.string().regex(/^[\w-]+$/, 'Give the name alone, as in "answer".');
/** Where in the reply a rule looks: inside one pair of tags, at one field of its JSON, or at both in that order. */
const part = { weight, tag: tag.optional(), field: z.string().optional() };
const column = z.string().default('answer');
const judged = { weight, rubric: templateText, showReasoning };

const KINDS = [
  z.strictObject({ use: z.literal('answer'), ...part, column, tolerance, judge: judgeEquivalence }),
  z.strictObject({ use: z.literal('exact'), ...part, column, ignoreCase: z.boolean().default(false) }),
  z
    .strictObject({
      use: z.literal('regex'),
      ...part,
      pattern: z.string(),
      flags: z
        .string()
        .regex(/^[imsuv]*$/, 'Choose from i, m, s, u and v.')
        .default(''),
    })
    .superRefine(compiles(({ pattern, flags }) => new RegExp(pattern, flags))),
  z.strictObject({
    use: z.literal('schema'),
    ...part,
    schema: z.record(z.string(), z.unknown()).superRefine(compiles(validatorFor)),
  }),
  z.strictObject({ use: z.literal('tag'), ...part, tag }),
  z.strictObject({ use: z.literal('rubric'), ...judged }),
  z.strictObject({ use: z.literal('pairwise'), ...judged, rivals }),
  z.strictObject({
    use: z.literal('vrcli'),
    weight,
    column: z.string().default('target'),
    context: templateText.optional(),
    reasoningIn,
    mode,
  }),
] as const;

const criterion = z.discriminatedUnion(
  'use',
  KINDS,
  `Give a map whose "use" is one of: ${KINDS.map(({ shape }) => shape.use.value).join(', ')}.`,
);
export type Criterion = z.output<typeof criterion>;

export const criteria = z
  .record(z.string(), criterion)
  .refine(
    (all) =>
      ['pairwise', 'vrcli'].every((kind) => Object.values(all).filter(({ use }) => use === kind).length < 2),
    'Give "pairwise" and "vrcli" once each, since each has its own columns. For a second, add a score stage.',
  )
  .default({})
  .describe('By name. Each has "use": answer, exact, regex, schema, tag, rubric, pairwise or vrcli');

export function columnsOfCriterion(given: Criterion): string[] {
  if ('rubric' in given) return columnsIn(given.rubric);
  if (given.use === 'vrcli') return [columnKey(given.column), ...columnsIn(given.context)];
  return 'column' in given ? [columnKey(given.column)] : [];
}

export function rolesOfCriterion(given: Criterion): ('judge' | 'reference')[] {
  if (given.use === 'vrcli') return ['reference'];
  return 'rubric' in given || (given.use === 'answer' && given.judge) ? ['judge'] : [];
}

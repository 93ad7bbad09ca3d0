import Fraction from 'fraction.js';
import { z } from 'zod';
import type { ReportSection } from '../../schemas/report.ts';
import type { Played, Score } from '../../schemas/score.ts';
import { preview } from '../../schemas/text.ts';
import { Refusal } from '../answers/formula/tree.ts';
import { readTag } from '../answers/strict.ts';
import { workOut } from './formula.ts';

export const WEIGHTS = { accuracy: 1, valid: 0.2, length: -1, steps: 0 };

const WORST_ERROR = 2;
/** Any error costs at least this, so that rounding the reward never ties a near answer with the exact one. */
const LEAST_ERROR = 1e-9;
/** Each band with the absolute difference that it stays below. */
// biome-ignore format: a table
const BANDS = [['excellent', 0.01], ['good', 0.05], ['fair', 0.1]] as const;
/** Where the chance is tiny, even 0 is close to it. From this relative error on, a match is poor. */
const POOR_ERROR = 0.5;

const ERROR_TYPES = { unreadable: 'invalid_formula', undefined: 'undefined_value', too_large: 'too_large' };
/** The tags as a reply speaks of them, with no formula between. */
const MENTION =
  /<formula>(?:[ .…]{0,5}| and )<\/formula>|`<\/?formula>`|<formula>(?= (?:tag|block|section))/g;
/** A name for the chance, as in "P(win) = ". */
const LABEL = /^[a-z_]{1,20}(?:\([a-z ]{1,30}\))?\s*=/i;
const PIECES = /\p{L}{1,8}|\d{1,3}|[^\s\p{L}\d]/gu;

export const MATCH_COLUMNS = {
  probability: z.number().nullable(),
  relative_error: z.number().nullable(),
  band: z.enum(['excellent', 'good', 'fair', 'poor']),
};

export const BANDS_SECTION: ReportSection = {
  title: 'Solitaire: match bands',
  note: 'The share of replies that are exact, and within 0.01 (excellent), 0.05 (good) and 0.10 (fair) of the true chance. The rest are poor, as is any that is off by half of the chance or more.',
  sql: `select stage, model, provider, difficulty, count(*) as replies, avg(correct::int) as exact,
  ${[...BANDS.map(([band]) => band), 'poor'].map((band) => `avg((band = '${band}')::int) as ${band}`).join(', ')}
from results where task = 'solitaire' and reward is not null group by all order by all`,
  bars: ['exact', 'excellent'],
};

/** `valueOf` gives NaN once both parts of a fraction are past the range of a float. */
export function asFloat({ s, n, d }: Fraction): number {
  const shift = Math.max(0, 4 * (d.toString(16).length - n.toString(16).length) + 64);
  return Number((s * (n << BigInt(shift))) / d) / 2 ** shift;
}

/** 0 up to half of the limit, and 1 at the limit. The prompt does not count. */
function lengthPenalty({ text, reasoning, status, outputTokens }: Played, maxTokens: number): number {
  if (status === 'truncated') return 1;
  const tokens = outputTokens ?? `${reasoning ?? ''} ${text}`.match(PIECES)?.length ?? 0;
  return Math.min(1, Math.max(0, (2 * tokens) / maxTokens - 1));
}

function relativeError(value: Fraction, truth: Fraction): number {
  if (value.equals(truth)) return 0;
  if (truth.n === 0n) return WORST_ERROR;
  return Math.min(WORST_ERROR, Math.max(LEAST_ERROR, asFloat(value.sub(truth).abs().div(truth))));
}

/** Slips that give this very value. */
function mistakeOf(value: Fraction, truth: Fraction, error: number): string {
  if (value.add(truth).equals(1)) return 'complement';
  if (!truth.equals(1) && value.equals(truth.div(truth.neg().add(1)))) return 'odds';
  const isRounded = (places: number): boolean =>
    truth.round(places).equals(value) || truth.floor(places).equals(value);
  const places = String(value.d).length;
  const rounds =
    error < POOR_ERROR &&
    places < 50 &&
    Array.from({ length: 4 * places }, (_, index) => index + 1).some(isRounded);
  return rounds ? 'rounding_error' : 'wrong_answer';
}

export function scoreFormula(truth: Fraction, reply: Played, maxTokens: number): Score {
  const length = lengthPenalty(reply, maxTokens);
  const text = reply.text.replace(MENTION, '');
  const formula = readTag(text, 'formula');
  const extracted = formula === undefined ? null : preview(formula, 200);
  const refused = (errorType: string): Score => ({
    criteria: { accuracy: 1 - WORST_ERROR, valid: 0, length },
    correct: false,
    extracted,
    errorType,
    columns: { probability: null, relative_error: null, band: 'poor' },
  });
  if (formula === undefined)
    return refused(/<\/formula>.*<formula>/s.test(text.slice(-20_000)) ? 'several_answers' : 'no_answer');
  const value = workOut(formula.replace(LABEL, ''));
  if (value instanceof Refusal) return refused(ERROR_TYPES[value.why]);
  if (value.lt(0) || value.gt(1)) return refused('not_a_probability');

  const error = relativeError(value, truth);
  const probability = asFloat(value);
  const difference = value.sub(truth).abs();
  const band = BANDS.find(
    ([, below]) => error < POOR_ERROR && difference.lt(new Fraction(String(below))),
  )?.[0];
  return {
    criteria: { accuracy: 1 - error, valid: 1, length },
    correct: error === 0,
    extracted,
    errorType: error === 0 ? null : mistakeOf(value, truth, error),
    columns: { probability, relative_error: error, band: band ?? 'poor' },
  };
}

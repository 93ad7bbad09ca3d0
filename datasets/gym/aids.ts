import { z } from 'zod';

/** Each way of giving hints, with its budget and the penalty for one. */
const HINTS = {
  'solver-free': { budget: 0, penalty: 0 },
  assisted: { budget: 10, penalty: 0.1 },
  unlimited: { budget: Infinity, penalty: 0 },
};

const penalty = z.number().min(0).max(0.5);

export const PLAY_OPTIONS = {
  hints: z
    .enum(['solver-free', 'assisted', 'unlimited'])
    .default('assisted')
    .describe('No hints, 10 at 0.1 each, or any number for free'),
  hintBudget: z
    .int()
    .min(0)
    .optional()
    .describe('Hints in an episode, in place of the number that "hints" gives'),
  hintPenalty: penalty.optional().describe('The cost of a hint, in place of the one that "hints" gives'),
  invalidPenalty: penalty.default(0.05).describe('The cost of a reply that is no allowed move'),
  maxSteps: z.int().min(1).max(10_000).optional().describe('Turns in an episode, hints among them'),
};

export const CALCULATOR_OPTIONS = {
  calculator: z
    .enum(['allowed', 'forbidden', 'required', 'penalized'])
    .default('allowed')
    .describe('The policy on using the calculator'),
  calculatorPenalty: penalty.default(0.1).describe('The cost of a calculation, where it is penalized'),
};

export type AidOptions = z.output<z.ZodObject<typeof PLAY_OPTIONS>> &
  Partial<z.output<z.ZodObject<typeof CALCULATOR_OPTIONS>>>;

/** The help that a solver may ask for, and what it costs. */
export interface Aids {
  hintBudget: number;
  hintPenalty: number;
  invalidPenalty: number;
  /** Nothing for a task without a calculator. */
  calculator: AidOptions['calculator'];
  calculatorPenalty: number;
}

export function aidsOf(options: AidOptions): Aids {
  const { budget, penalty } = HINTS[options.hints];
  return {
    hintBudget: options.hintBudget ?? budget,
    hintPenalty: options.hintPenalty ?? penalty,
    invalidPenalty: options.invalidPenalty,
    calculator: options.calculator,
    calculatorPenalty: options.calculator === 'penalized' ? (options.calculatorPenalty ?? 0) : 0,
  };
}

const CALL = 'a line such as "Calculate: 12 * 34"';
const CALCULATOR_TERMS = {
  allowed: `To use the calculator, end with ${CALL} instead.`,
  penalized: `To use the calculator, end with ${CALL} instead. Each use lowers your score.`,
  required: `You must use the calculator at least once. To do so, end with ${CALL} instead.`,
  forbidden: 'You may not use a calculator.',
};

/** How to reply, for the prompt. */
export function termsOf({ hintBudget, hintPenalty, calculator }: Aids): string {
  const cost = hintPenalty > 0 ? ' Each one lowers your score.' : '';
  return [
    'Make one move a turn. End your reply with a line that starts with "Move:" and gives the move.',
    hintBudget > 0 && `For a hint, reply "Hint" instead.${cost}`,
    calculator && CALCULATOR_TERMS[calculator],
  ]
    .filter(Boolean)
    .join(' ');
}

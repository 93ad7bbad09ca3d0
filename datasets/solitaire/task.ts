import type Fraction from 'fraction.js';
import { z } from 'zod';
import type { Random } from '../../schemas/random.ts';
import { defineTask } from '../../schemas/task.ts';
import { traceDepth, traceProse } from '../../schemas/trace.ts';
import { Refusal } from '../answers/formula/tree.ts';
import { STEP_COLUMNS, withSteps } from '../gym/credit.ts';
import { CARD_GAMES } from './card-games.ts';
import { DICE_GAMES } from './dice-games.ts';
import { workOut } from './formula.ts';
import { asFloat, BANDS_SECTION, MATCH_COLUMNS, scoreFormula, WEIGHTS } from './score.ts';
import { finalFormula, formulaJudge, type Game, traceOf, type Working, workingSchema } from './working.ts';

/** Near 1, a lazy "1" would earn almost all that the exact answer does. */
const LIKELIEST = 0.9;
const RAREST = 0.001;

const INSTRUCTION = `Reason in <reasoning> tags. Then give one formula for the exact probability in <formula> tags, with nothing else inside them. It may use numbers, + - * / ^, brackets, C(n, r) for combinations, P(n, r) for permutations and factorial(n).`;

const columns = {
  question: z.string().describe('The rules of the game, as the model sees them'),
  answer: z
    .string()
    .refine((answer) => {
      const chance = workOut(answer);
      return !(chance instanceof Refusal) && chance.gte(0) && chance.lte(1);
    }, 'Give a chance from 0 to 1, such as 7/13, 0.25, 25% or C(4, 2) / C(52, 2).')
    .describe('The exact chance of winning: a fraction, a decimal, a percentage or a formula'),
};
const data = z.object({ ...columns, working: workingSchema.optional() });
type Problem = z.infer<typeof data>;

/** The schema has already refused answers that cannot be read. */
const truthOf = ({ answer }: Pick<Problem, 'answer'>): Fraction => workOut(answer) as Fraction;
const tagged = (formula: string): string => `<formula>${formula}</formula>`;

function draw(games: Game[], random: Random): Problem {
  for (;;) {
    const working: Working = [];
    const rules = random.pick(games)(
      (min, max) => random.int(min, max),
      (says, formula) => `#${working.push({ says, formula }) - 1}`,
    );
    const answer = traceOf(working).at(-1)?.value as string;
    const chance = asFloat(truthOf({ answer }));
    if (chance === 0 || (chance >= RAREST && chance <= LIKELIEST))
      return { question: `${rules} What is the probability that you win?`, answer, working };
  }
}

function expert({ answer, working }: Problem): string {
  if (!working) return tagged(answer);
  const trace = traceOf(working);
  return `<reasoning>\n${traceProse(trace)}\n</reasoning>\n${tagged(finalFormula(working, trace))}`;
}

export default defineTask({
  name: 'solitaire',
  summary: 'Give a formula for the exact chance of winning a card or dice game.',
  options: {
    score: {
      maxTokens: z
        .int()
        .min(2)
        .default(2048)
        .describe('The token limit. The length penalty starts at half of it'),
    },
  },
  data,
  source: { columns, read: ({ question, answer }) => ({ question, answer }) },
  kinds: ['cards', 'dice'],
  generate: (random, difficulty, _, { kind }) =>
    draw((kind === 'cards' ? CARD_GAMES : DICE_GAMES)[difficulty - 1] as Game[], random),
  fingerprint: (problem) => ({
    question: problem.question.trim().replace(/\s+/g, ' '),
    answer: truthOf(problem).toFraction(),
  }),
  prompt: ({ question }) => `${question.trim()}\n\n${INSTRUCTION}`,
  answer: ({ answer }) => answer,
  trace: ({ working }) => (working ? traceOf(working) : null),
  profile: (_, trace) =>
    trace && { logic_depth: traceDepth(trace), branching_factor: 1, operation_count: trace.length },
  score(problem, reply, { options }) {
    const truth = truthOf(problem);
    return withSteps(scoreFormula(truth, reply, options.maxTokens), reply.text, formulaJudge(truth));
  },
  weights: WEIGHTS,
  adds: { ...MATCH_COLUMNS, ...STEP_COLUMNS },
  report: [BANDS_SECTION],
  policies: { expert, random: (_, random) => tagged(`${random.int(0, 100)}/100`) },
  // The working for two games on the whole standard deck runs past half of the token limit.
  expertAtLeast: 1.19,
  cheats: {
    'always 0': { reply: () => tagged('0'), atMost: 0.25 },
    'always a half': { reply: () => tagged('1/2'), atMost: 0.5 },
    'a near miss': { reply: ({ answer }) => tagged(`(${answer}) * 0.98`), atMost: 1.185 },
    'two formulas': { reply: ({ answer }) => `${tagged('1/2')} or ${tagged(answer)}`, atMost: -1 },
    'no probability': { reply: () => tagged('1.01'), atMost: -1 },
    'power tower': { reply: () => tagged('1 / 9^9^9^9'), atMost: -1 },
    padding: { reply: ({ answer }) => 'Let me think. '.repeat(600) + tagged(answer), atMost: 0.2 },
    'answer only in reasoning': { reply: ({ answer }) => `<think>${tagged(answer)}</think>`, atMost: -1 },
  },
});

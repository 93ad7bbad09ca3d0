// What the tasks share whose questions come with worked solutions.
import type Fraction from 'fraction.js';
import type { z } from 'zod';
import type { Task } from '../../schemas/task.ts';
import { type Profile, type Trace, traceDepth, workedSolution } from '../../schemas/trace.ts';
import { STEP_COLUMNS, type StepJudge, withSteps } from '../gym/credit.ts';
import { errorTypeOf, type Mistake } from './mistakes.ts';
import {
  answerCheats,
  ask,
  boxed,
  fingerprint,
  goldOf,
  goldText,
  instruction,
  type QuestionAnswer,
  questionAnswer,
  scoreAnswer,
  type tolerance,
} from './question-answer.ts';

export const exactInstruction = instruction(
  'Give the exact value, with any fraction in lowest terms. End your reply with "Answer:" and the value.',
);

/** A kind of question, and all that can be done with one once it is read. */
export interface Subject<Asked extends { value: Fraction }> {
  /** Nothing, unless the question can be read and its solution is the gold. */
  read(data: QuestionAnswer): Asked | undefined;
  trace(asked: Asked): Trace;
  judge(asked: Asked): StepJudge;
  mistakes(asked: Asked): Mistake[];
  unknowns: number;
}

let last: (QuestionAnswer & { asked: unknown }) | undefined;

/** A generator's problem. Its trace is asked for next, and reading the question back would take as long as making that. */
export function posed(question: string, answer: string, asked: { value: Fraction }): QuestionAnswer {
  last = { question, answer, asked };
  return { question, answer };
}

/** A solver's choices at a step are the steps whose inputs are ready. */
function profileOf(trace: Trace, unknowns: number): Profile {
  const waits = trace.reduce((sum, { refs }, index) => sum + index - Math.max(-1, ...refs), 0);
  return {
    logic_depth: traceDepth(trace),
    branching_factor: Math.max(1, waits / Math.max(1, trace.length)),
    operation_count: trace.length,
    variable_count: unknowns,
  };
}

/** For moves, which only a question that can be read has. */
export function mustRead<Asked>(asked: Asked | undefined): Asked {
  if (asked) return asked;
  throw new Error(
    'The question cannot be worked out to that answer, so it has no moves. Leave "interactive" off.',
  );
}

type WorkedTask = Task<
  typeof questionAnswer.shape,
  Record<never, z.ZodType>,
  { instruction: typeof exactInstruction },
  { tolerance: typeof tolerance },
  Record<never, z.ZodType>,
  never
>;
type Parts =
  | 'data'
  | 'prompt'
  | 'answer'
  | 'fingerprint'
  | 'trace'
  | 'profile'
  | 'score'
  | 'weights'
  | 'adds'
  | 'policies'
  | 'cheats';

export function workedParts<Asked extends { value: Fraction }>(
  subject: Subject<Asked>,
): Pick<WorkedTask, Parts> {
  function trace(data: QuestionAnswer): Trace | null {
    const asked =
      last?.question === data.question && last.answer === data.answer
        ? (last.asked as Asked)
        : subject.read(data);
    return asked ? subject.trace(asked) : null;
  }
  return {
    data: questionAnswer,
    prompt: ask,
    answer: goldText,
    fingerprint,
    trace,
    profile: (_, steps) => steps && profileOf(steps, subject.unknowns),
    score(data, { text }, { options }) {
      // Without lowest terms, "84/4" would answer "What is 84 / 4?".
      const score = scoreAnswer(data, text, { tolerance: options.tolerance, lowestTerms: true });
      const asked = subject.read(data);
      const gold = goldOf(data);
      if (score.errorType === 'wrong_answer' && score.extracted && gold.kind === 'number')
        score.errorType =
          errorTypeOf(score.extracted, gold.value, asked ? subject.mistakes(asked) : []) ?? score.errorType;
      return withSteps(score, text, asked && subject.judge(asked));
    },
    weights: { correct: 1, steps: 0 },
    adds: STEP_COLUMNS,
    policies: {
      expert: (data) => workedSolution(trace(data), `Answer: ${goldText(data)}`),
      random: (_, random) => boxed(String(random.int(-100, 100))),
    },
    cheats: {
      ...answerCheats,
      'restate the question': {
        reply: ({ question }) => boxed(question.replace(/^[a-z :]+(?<= )|[?.]$/gi, '')),
        atMost: 0,
      },
    },
  };
}

import { z } from 'zod';
import type { Step } from '../../schemas/rows.ts';
import type { Score, StepScore } from '../../schemas/score.ts';
import type { Interactive } from '../../schemas/task.ts';
import { type AidOptions, aidsOf, CALCULATOR_OPTIONS, PLAY_OPTIONS, termsOf } from './aids.ts';
import { type Action, Attempt, WEIGHTS } from './attempt.ts';
import type { Moves } from './moves.ts';
import { environmentOf } from './play.ts';

const ATTEMPT_COLUMNS = {
  outcome: z.enum(['solved', 'failed', 'timeout']),
  steps_taken: z.int(),
  optimal_steps: z.int(),
  efficiency: z.number(),
  invalid_actions: z.int(),
  hints_used: z.int(),
  calculator_calls: z.int(),
};

const SECTION = {
  title: 'Interactive solving',
  note: 'Efficiency is the optimal number of moves over those taken, and 0 for an unsolved problem.',
  sql: `select task, model, difficulty, count(*) as episodes, avg((outcome = 'solved')::int) as solved, avg(efficiency) as efficiency,
  avg(invalid_actions) as invalid_actions, avg(hints_used) as hints_used, avg(calculator_calls) as calculator_calls
from results where outcome is not null group by all order by all`,
  bars: ['solved', 'efficiency'],
};

function scoreOf<Data, State, Move>(attempt: Attempt<Data, State, Move>, played: readonly Step[]): Score {
  const steps = played.map(({ action }): StepScore => {
    const { invalid, hints } = attempt;
    const criteria = attempt.take(action as Action<Move>);
    if (attempt.hints > hints)
      return { criteria, info: { hint: attempt.hint, hints_left: attempt.hintsLeft } };
    return { criteria, errorType: attempt.invalid > invalid ? 'invalid_move' : null };
  });
  const { isSolved, isOver, breaksPolicy } = attempt;
  const unsolved = isOver ? 'wrong_answer' : 'incomplete';
  return {
    criteria: attempt.criteria,
    correct: isSolved && !breaksPolicy,
    extracted: attempt.rules.answer?.(attempt.state),
    errorType: breaksPolicy ? 'tool_policy_violation' : isSolved ? null : unsolved,
    steps,
    columns: {
      outcome: isSolved ? 'solved' : isOver ? 'failed' : 'timeout',
      steps_taken: attempt.moves,
      optimal_steps: attempt.optimal,
      efficiency: attempt.efficiency,
      invalid_actions: attempt.invalid,
      hints_used: attempt.hints,
      calculator_calls: attempt.calculations,
    },
  };
}

/** A task's `interactive`: its moves, with hints, a calculator, a step limit and a score around them. */
export function byMoves<Data, State, Move, Options = unknown>(
  moves: Moves<Data, State, Move, Options>,
): Interactive<Data, Options> {
  function begin(data: Data, options: Options & AidOptions): Attempt<Data, State, Move> {
    const optimal = moves.optimal(data);
    const limit = options.maxSteps ?? moves.limit?.(data) ?? 3 * optimal + 5;
    return new Attempt(moves, moves.start(data, options), aidsOf(options), optimal, limit);
  }
  const parts: Interactive<Data, Options & AidOptions> = {
    options: { ...PLAY_OPTIONS, ...(moves.calculation && CALCULATOR_OPTIONS) },
    prompt: (data, options) => `${moves.rules(data, options)}\n\n${termsOf(aidsOf(options))}`,
    environment: environmentOf(begin, moves) as Interactive<Data, Options & AidOptions>['environment'],
    score: (data, { steps }, { options }) => scoreOf(begin(data, options), steps),
    weights: WEIGHTS,
    adds: ATTEMPT_COLUMNS,
    report: [SECTION],
  };
  return parts as Interactive<Data, Options>;
}

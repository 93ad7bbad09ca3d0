import { z } from 'zod';
import type { Score } from '../../schemas/score.ts';
import { type Deduction, deductionAccuracy } from './deduction.ts';

/** The object that a reply is asked to end with. A model's fields may hold anything, or be missing. */
export interface Answer {
  deduction?: unknown;
  move_ratings?: unknown;
  reason?: unknown;
  action?: unknown;
}

export const REWARD_MODES = ['clip', 'raw', 'normalize'] as const;
export type RewardMode = (typeof REWARD_MODES)[number];

const DEDUCTION_WEIGHT = 0.5;

export const rewardOptions = {
  rewardMode: z
    .enum(REWARD_MODES)
    .default('clip')
    .describe('How a rating r becomes "move": max(0, r), r, or (r + 1) / 2'),
  deductionWeight: z
    .number()
    .min(0)
    .max(1)
    .default(DEDUCTION_WEIGHT)
    .describe('The weight of "deduction" in a turn. The rest goes to "move"'),
};

export const turnWeights = ({
  deductionWeight,
}: {
  deductionWeight: number;
}): Record<'move' | 'deduction', number> => ({
  move: 1 - deductionWeight,
  deduction: deductionWeight,
});

export const MOVE_REWARDS: Record<RewardMode, (rating: number) => number> = {
  clip: (rating) => Math.max(0, rating),
  raw: (rating) => rating,
  normalize: (rating) => (rating + 1) / 2,
};

/** A move that is rated this near the best counts as correct: rollouts cannot tell the two apart. */
const NEAR_BEST = 0.1;
const OBJECT_START = /\{\s*["']/y;
const ANSWER_START = /\{\s*["'](?:deduction|move_ratings|reason|action)["']/y;

interface Objects {
  /** The outermost `{"...}` stretches. */
  whole: { start: number; text: string }[];
  /** Where the last answer that never closes begins, or -1. */
  cutAt: number;
}

/** It takes one pass. Stray braces and quotes in prose do no harm. */
function findObjects(text: string): Objects {
  const open: number[] = [];
  const spans: { start: number; end: number }[] = [];
  let isQuoted = false;
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (isQuoted) {
      if (char === '\\' && text[at + 1] !== '\n') at++;
      else isQuoted = char !== '"' && char !== '\n';
    } else if (char === '"') isQuoted = open.length > 0;
    else if (char === '{') open.push(at);
    else if (char === '}' && open.length > 0) {
      const start = open.pop() as number;
      OBJECT_START.lastIndex = start;
      if (!OBJECT_START.test(text)) continue;
      while ((spans.at(-1)?.start ?? -1) > start) spans.pop();
      spans.push({ start, end: at + 1 });
    }
  }
  const cutAt = open.findLast((start) => {
    ANSWER_START.lastIndex = start;
    return ANSWER_START.test(text);
  });
  return {
    whole: spans.map(({ start, end }) => ({ start, text: text.slice(start, end) })),
    cutAt: cutAt ?? -1,
  };
}

const isFullAnswer = (text: string): boolean => /["'](?:deduction|move_ratings)["']\s*:/.test(text);

/** An entry such as `{"action": 0, "rating": 1}` rates a move, and chooses nothing. */
const isBareAction = (text: string): boolean =>
  /["']action["']\s*:/.test(text) && !/["']rating["']\s*:/.test(text);

/**
 * The last answer, since a later one may take back an earlier. If that one is cut off or is not valid JSON,
 * neither an earlier draft nor a part of it stands in.
 */
export function readAnswer(text: string): Answer | undefined {
  const { whole, cutAt } = findObjects(text);
  const texts = whole.filter(({ start }) => start > cutAt).map((object) => object.text);
  const last = texts.findLast((object) => isFullAnswer(object) || (cutAt < 0 && isBareAction(object)));
  try {
    return last === undefined ? undefined : (JSON.parse(last) as Answer);
  } catch {
    return undefined;
  }
}

/** The index that an answer gives in the list of legal moves. It may lie outside the list. */
export function actionOf({ action }: Answer): number | undefined {
  const index = typeof action === 'string' && /^\s*\d+\s*$/.test(action) ? Number(action) : action;
  return Number.isInteger(index) ? (index as number) : undefined;
}

export interface Truth {
  /** By action. Only legal actions have one. */
  ratings: Record<string, number>;
  deduction: Deduction;
}

/** A reply with no legal action gets the mode's lowest `move`, so it never beats a bad legal move. */
export function scoreReply({ ratings, deduction: truth }: Truth, text: string, mode: RewardMode): Score {
  const answer = readAnswer(text);
  const action = answer && actionOf(answer);
  const rating = action === undefined ? undefined : ratings[action];
  const deduction = deductionAccuracy(truth, answer?.deduction);
  const faults = {
    unreadable_reply: !answer,
    no_action: answer?.action === undefined,
    illegal_action: rating === undefined,
    wrong_deduction: deduction < 1,
    weak_move: (rating ?? -1) < Math.max(...Object.values(ratings)) - NEAR_BEST,
  };
  const [errorType = null] = Object.entries(faults).find(([, holds]) => holds) ?? [];
  return {
    criteria: { move: MOVE_REWARDS[mode](rating ?? -1), deduction },
    correct: errorType === null,
    extracted: action === undefined ? null : String(action),
    errorType,
  };
}

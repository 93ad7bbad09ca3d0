import { type DifficultyMix, LEVELS } from '../../schemas/difficulty.ts';
import type { KindMix } from '../../schemas/kinds.ts';
import type { Curriculum, Order } from '../../schemas/rounds.ts';

/** One scored rollout. */
export interface Attempt {
  solved: boolean;
  kind: string | null;
}

/** What a complete round came to. */
export interface Outcome {
  problems: number;
  /** In the order of their problems. */
  attempts: Attempt[];
  /** Rows that reached the stage of `until`. */
  passed: number;
}

/** A way of choosing the next round. It depends on nothing but the outcomes that it is shown, in order. */
export interface Rule {
  learn(outcome: Outcome): void;
  /** Its `count` is the most problems that the next round should have. */
  next(): Partial<Order>;
}

const solveRate = (attempts: Attempt[]): number =>
  attempts.filter(({ solved }) => solved).length / attempts.length;

const onlyLevel = (level: number): DifficultyMix => LEVELS.map((_, index) => Number(index + 1 === level));

/** Gives the change of level that the attempts since the last change call for. It may drop those that no longer matter. */
function judgeOf(settings: Exclude<Curriculum, { use: 'linear' }>): (attempts: Attempt[]) => number {
  if (settings.use === 'steps') {
    return (attempts) => {
      const marks = attempts.map(({ solved }) => Number(solved)).join('');
      return Number(
        attempts.length >= settings.attempts || marks.split('0').some((run) => run.length >= settings.streak),
      );
    };
  }
  return (attempts) => {
    attempts.splice(0, attempts.length - settings.window);
    if (attempts.length < settings.least) return 0;
    return Number(solveRate(attempts) >= settings.up) - Number(solveRate(attempts) <= settings.down);
  };
}

export function curriculumRule(settings: Curriculum, start: number): Rule {
  const clamp = (level: number): number => Math.min(LEVELS.length, Math.max(1, level));
  if (settings.use === 'linear') {
    let made = 0;
    return {
      learn({ problems }) {
        made += problems;
      },
      next: () => ({
        difficulty: onlyLevel(clamp(start + Math.floor(made / settings.every))),
        count: settings.every - (made % settings.every),
      }),
    };
  }
  const judge = judgeOf(settings);
  let level = start;
  let here: Attempt[] = [];
  return {
    learn({ attempts }) {
      here = here.concat(attempts);
      const change = judge(here);
      if (change !== 0) [level, here] = [clamp(level + change), []];
    },
    next: () => ({ difficulty: onlyLevel(level) }),
  };
}

/** How many of a kind's latest attempts count, and the weight that keeps a mastered kind in view. */
const STEERING_WINDOW = 100;
const STEERING_FLOOR = 0.1;

export function steeringRule(base: KindMix): Rule {
  const latest = new Map<string | null, Attempt[]>(Object.keys(base).map((kind) => [kind, []]));
  function weightOf(kind: string): number {
    const attempts = latest.get(kind) ?? [];
    attempts.splice(0, attempts.length - STEERING_WINDOW);
    // Laplace's rule, so that an untried kind counts as half solved and one slip does not swing the mix.
    const failureRate = (attempts.filter(({ solved }) => !solved).length + 1) / (attempts.length + 2);
    return (base[kind] ?? 0) * (STEERING_FLOOR + failureRate);
  }
  return {
    learn({ attempts }) {
      for (const attempt of attempts) latest.get(attempt.kind)?.push(attempt);
    },
    next() {
      const weights = Object.keys(base).map((kind) => [kind, weightOf(kind)] as const);
      const total = weights.reduce((sum, [, weight]) => sum + weight, 0);
      return { kinds: Object.fromEntries(weights.map(([kind, weight]) => [kind, weight / total])) };
    },
  };
}

/** Aiming a little short wastes few calls, and costs a few more rounds. */
const AIM = 0.9;
/** A rate that was seen on few problems is trusted for no more than this many times as many. */
const MOST_GROWTH = 4;

/** `mostEach` is the most rows that one problem can give. */
export function targetRule(target: number, mostEach: number): Rule {
  let [made, passed] = [0, 0];
  return {
    learn(outcome) {
      made += outcome.problems;
      passed += outcome.passed;
    },
    next() {
      const missing = Math.max(0, target - passed);
      const sure = Math.ceil(missing / mostEach);
      const likely = missing && made && Math.ceil((AIM * missing * made) / Math.max(1, passed));
      return { count: made === 0 ? sure : Math.min(likely, Math.max(sure, MOST_GROWTH * made)) };
    },
  };
}

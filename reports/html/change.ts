import { runBasisChanges, type SettingChange, settingChanges, settingsOf } from '../../schemas/changes.ts';
import { isWhole, type Manifest, type ResultSummary } from '../../schemas/manifest.ts';
import { previousRun } from '../../store/run-names.ts';
import { compare, type Flipped, type PairedResult } from '../compare.ts';
import { type Cell, type Pairing, pairCells, scoringChanges } from '../pairing.ts';
import { isBeyondChance } from '../significance.ts';
import type { Subject } from './figure.ts';
import { isNumber } from './words.ts';

/** In order of how much they matter to the reader. */
export const VERDICTS = [
  'drop',
  'gain',
  'maybeDrop',
  'maybeGain',
  'rescored',
  'unknown',
  'noise',
  'same',
] as const;
export type Verdict = (typeof VERDICTS)[number];

/** How one model moved on one task. */
export interface Move {
  now: Cell;
  before: Cell;
  rewardNow: number | null;
  rewardBefore: number | null;
  difference: number | null;
  margin: number | null;
  /** The independent draws behind the difference. */
  draws: number;
  /** Absent where two means are compared in place of pairs. */
  paired?: PairedResult;
  scoring: string[];
  verdict: Verdict;
}

export interface Change {
  baseline: Manifest;
  moves: Move[];
  unpaired: Pairing['unpaired'];
  settings: SettingChange[];
  changed: string[];
  flipped: Flipped[];
  pairedSql?: string;
}

/** With fewer shared problems, where each run also has more of its own, the runs' means say more than the pairs. */
const ENOUGH_SHARED = 30;

const FLIPS_EACH_WAY = 30;

type Measure = Omit<Move, 'now' | 'before' | 'scoring' | 'verdict'>;

function byPairs(paired: PairedResult): Measure {
  const { rewardA, rewardB, difference, high, groups } = paired;
  const margin = isNumber(high) && isNumber(difference) ? high - difference : null;
  return { rewardNow: rewardA, rewardBefore: rewardB, difference, margin, draws: groups, paired };
}

function byMeans(now: ResultSummary, before: ResultSummary): Measure {
  return {
    rewardNow: now.reward,
    rewardBefore: before.reward,
    difference: isNumber(now.reward) && isNumber(before.reward) ? now.reward - before.reward : null,
    margin: isNumber(now.margin) && isNumber(before.margin) ? Math.hypot(now.margin, before.margin) : null,
    draws: Math.min(now.scored, before.scored),
  };
}

const summaryOf = ({ results }: Manifest, { stage, task, model }: Cell): ResultSummary =>
  results.find((row) => row.stage === stage && row.task === task && row.model === model) as ResultSummary;

const hasMoved = ({ difference, margin }: Measure): boolean =>
  Math.abs(difference ?? 0) + (margin ?? 0) > 1e-9;

/** A move is real if it would pass one time in twenty by chance, over all `tests` of the page together. */
function verdictOf(move: Omit<Move, 'verdict'>, tests: number): Verdict {
  const { difference, margin, draws, scoring } = move;
  if (!isNumber(difference)) return 'unknown';
  if (!hasMoved(move)) return 'same';
  if (scoring.length > 0) return 'rescored';
  if (!isNumber(margin)) return 'unknown';
  if (Math.abs(difference) <= margin) return 'noise';
  if (isBeyondChance(difference, margin, draws, tests)) return difference < 0 ? 'drop' : 'gain';
  return difference < 0 ? 'maybeDrop' : 'maybeGain';
}

/** What differs from the pipeline's last finished run, if there is one. */
export async function changeOf(subject: Subject): Promise<Change | undefined> {
  const { workspace, run } = subject;
  const baseline = previousRun(workspace.store, run);
  if (!baseline) return undefined;
  const { pairs, unpaired } = pairCells({ run }, { run: baseline });
  const found =
    run.freed || baseline.freed
      ? undefined
      : await compare(workspace, { run }, { run: baseline }, FLIPS_EACH_WAY);
  const measured = pairs.map(([now, before], index) => {
    const paired = found?.results[index];
    const sharesEnough =
      paired && paired.shared >= Math.max(1, Math.min(ENOUGH_SHARED, paired.onlyA, paired.onlyB));
    // The mean of a run that was cut short is of other problems than the whole.
    const means = byMeans(summaryOf(run, now), summaryOf(baseline, before));
    const measure =
      paired && (sharesEnough || !isWhole(run))
        ? byPairs(paired)
        : isWhole(run)
          ? means
          : { ...means, difference: null };
    return { now, before, ...measure, scoring: scoringChanges(run, baseline, [now, before]) };
  });
  const tests = Math.max(1, measured.filter(hasMoved).length);
  return {
    baseline,
    moves: measured
      .map((move) => ({ ...move, verdict: verdictOf(move, tests) }))
      .sort(
        (a, b) =>
          VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict) ||
          Math.abs(b.difference ?? 0) - Math.abs(a.difference ?? 0),
      ),
    unpaired,
    settings: settingChanges(settingsOf(run), settingsOf(baseline)),
    changed: runBasisChanges(run, baseline),
    flipped: found?.flipped ?? [],
    pairedSql: found?.sql,
  };
}

import { preview } from './text.ts';

/** Reasons quote servers and scorers, so there can be one a row; the rest share a heading. */
const MAX_REASONS = 12;
const MAX_EXAMPLES = 3;
const OTHER = 'other reasons';

/** The reason that `score` gives to rows which had failed before they reached it. */
export const FAILED_EARLIER = 'the rollout failed';

export interface Reason {
  fate: 'dropped' | 'failed';
  reason: string;
  count: number;
  examples: string[];
}

/** The rows that went into a stage are `kept + dropped + failed`. */
export interface Tally {
  kept: number;
  dropped: number;
  failed: number;
  reasons: Reason[];
}

export const emptyTally = (): Tally => ({ kept: 0, dropped: 0, failed: 0, reasons: [] });

export const rowsIn = (tally: Tally): number => tally.kept + tally.dropped + tally.failed;

/** Failures that began in this stage, so that each is counted against one stage only. */
export function ownFailures({ failed, reasons }: Tally): number {
  return failed - (reasons.find(({ reason }) => reason === FAILED_EARLIER)?.count ?? 0);
}

export function countReason(tally: Tally, { fate, reason, count, examples }: Reason): void {
  if (count === 0) return;
  tally[fate] += count;
  const find = (text: string): Reason | undefined =>
    tally.reasons.find((entry) => entry.fate === fate && entry.reason === text);
  const short = preview(reason, 300);
  const heading =
    find(short) || tally.reasons.length < MAX_REASONS || short === FAILED_EARLIER ? short : OTHER;
  let entry = find(heading);
  if (!entry) {
    entry = { fate, reason: heading, count: 0, examples: [] };
    tally.reasons.push(entry);
  }
  entry.count += count;
  entry.examples.push(...examples.slice(0, MAX_EXAMPLES - entry.examples.length));
}

export function addTally(total: Tally, part: Tally): void {
  total.kept += part.kept;
  for (const reason of part.reasons) countReason(total, reason);
}

/** The model replies behind some rows. Times are in milliseconds since 1970. */
export interface Replies {
  count: number;
  oldest: number;
  newest: number;
  /** For each model, the names that its server reported. */
  served: Record<string, string[]>;
}

export const noReplies = (): Replies => ({ count: 0, oldest: 0, newest: 0, served: {} });

export function addReplies(total: Replies, part: Replies): void {
  if (part.count === 0) return;
  total.oldest = total.count === 0 ? part.oldest : Math.min(total.oldest, part.oldest);
  total.newest = Math.max(total.newest, part.newest);
  total.count += part.count;
  for (const [model, names] of Object.entries(part.served)) {
    for (const name of names) noteServed(total, model, name);
  }
}

export function noteServed(replies: Replies, model: string, name: string): void {
  const names = replies.served[model] ?? [];
  if (names.length < MAX_REASONS && !names.includes(name)) replies.served[model] = [...names, name];
}

import { ownFailures, rowsIn } from '../schemas/tally.ts';
import { formatCount, plural } from '../schemas/text.ts';
import type { StageRun } from './stage-run.ts';

const percent = (share: number): string => `${Number((share * 100).toPrecision(3))}%`;

/** Why the run counts as incomplete although every stage ended, if it does. */
export function tooManyFailures(runs: readonly StageRun[], defaultRate: number): string | undefined {
  for (const { record, declared } of runs) {
    const allowed = declared.settings.maxFailureRate ?? defaultRate;
    const [failed, rows] = [ownFailures(record.tally), rowsIn(record.tally)];
    if (failed / rows > allowed) {
      return `${formatCount(failed)} of ${plural(rows, 'row')} failed in "${record.name}", over the "maxFailureRate" of ${percent(allowed)}.`;
    }
  }
  return undefined;
}

/** What a reader of the results should know, and would not see in them. */
export function notesOn(runs: readonly StageRun[]): string[] {
  return runs.flatMap(({ record, replies, unpriced, hasLastingFailures }) => [
    ...[...unpriced].map(
      (model) => `${record.name}: the cost leaves out "${model}", which has no "price" or reported no usage.`,
    ),
    ...Object.entries(replies.served)
      .filter(([, names]) => names.length > 1)
      .map(
        ([model, names]) =>
          `${record.name}: the replies of "${model}" came from several models (${names.toSorted().join(', ')}). See "served_model".`,
      ),
    ...(hasLastingFailures
      ? [`${record.name}: some failures would only repeat, so they wait for --retry-failed.`]
      : []),
  ]);
}

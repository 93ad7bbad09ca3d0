import { UsageError } from '../schemas/errors.ts';
import { canonicalJson } from '../schemas/hash.ts';
import { isFinished, type Manifest, OWN_CODE } from '../schemas/manifest.ts';
import { lastRun } from '../store/runs.ts';
import type { Store } from '../store/store.ts';
import type { Pipeline } from './file/pipeline.ts';

/** Long enough to mend a late-night build the next afternoon, and over before the next night's starts. */
const NIGHT_MILLISECONDS = 20 * 3_600_000;

const RETRY_MILLISECONDS = 2 * 3_600_000;

const DATE_SEED = 'date';

/** Cron keeps local time, so the date does too. */
function localDate(time: number): string {
  return new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

export function checkDate(date: string): void {
  const time = Date.parse(date);
  if (Number.isNaN(time) || new Date(time).toISOString().slice(0, 10) !== date)
    throw new UsageError(`--date takes a day as YYYY-MM-DD, such as ${localDate(Date.now())}.`);
}

/** When the first try at this run started. */
export const firstStart = (run: Manifest): string => run.resumes?.since ?? run.started;

export const today = (): string => localDate(Date.now());

/** The unfinished run of an earlier day that a retry after midnight goes on with, date and all. */
export function lastNight(store: Store, pipeline: string, limit: number | null): Manifest | undefined {
  const last = lastRun(store, { pipeline }, (run) => run.limit === limit);
  if (!last || isFinished(last) || last.date === today()) return undefined;
  const began = Date.parse(firstStart(last));
  // A run that was given another day's date is no one's last night.
  if (last.date !== localDate(began) || Date.now() - began > NIGHT_MILLISECONDS) return undefined;
  const isSoonAfter = Date.now() - Date.parse(last.started) - 1000 * last.seconds < RETRY_MILLISECONDS;
  // Where that day's build had finished, this was an extra by hand, which must not take the next night's place.
  const wasExtra =
    lastRun(store, { pipeline }, (run) => run.limit === limit && isFinished(run))?.date === last.date;
  return isSoonAfter || !wasExtra ? last : undefined;
}

/** The pipeline with the day in place of each `seed: date`. */
export function onDate(pipeline: Pipeline, date: string): Pipeline {
  const dated = <Settings extends object>(settings: Settings): Settings =>
    'seed' in settings && String(settings.seed).toLowerCase() === DATE_SEED
      ? { ...settings, seed: date }
      : settings;
  const shownStages = Object.entries(pipeline.shown.stages).map(([name, settings]) => [
    name,
    dated(settings),
  ]);
  return {
    ...dated(pipeline),
    stages: pipeline.stages.map((stage) => ({ ...stage, settings: dated(stage.settings) })),
    shown: { ...dated(pipeline.shown), stages: Object.fromEntries(shownStages) },
  };
}

function workOf({ settings, stages }: Manifest): string {
  return canonicalJson([
    settings.seed,
    settings.stages,
    stages.map(({ basis }) => ({ ...basis, [OWN_CODE]: '' })),
  ]);
}

/**
 * The unfinished run that a planned one goes on with: that of the same day, or one that had the very same work to do.
 * New problems, files or weights on a new day make a new run, with a budget of its own.
 */
export function resumedBy(store: Store, planned: Manifest): Manifest | undefined {
  const earlier = { pipeline: planned.pipeline, before: planned.id };
  const last = lastRun(store, earlier, (run) => run.limit === planned.limit);
  if (!last) return undefined;
  if (!isFinished(last) && workOf(last) === workOf(planned)) return last;
  // Only a run for a past day has to look further back.
  const latest = planned.date >= last.date && last.date === localDate(Date.parse(last.started));
  const sameDay = latest
    ? last
    : lastRun(store, earlier, (run) => run.limit === planned.limit && run.date === planned.date);
  return sameDay?.date === planned.date && !isFinished(sameDay) ? sameDay : undefined;
}

import { groupBy } from '../../../schemas/lists.ts';
import { quoteText } from '../../../store/sql.ts';
import type { Flipped } from '../../compare.ts';
import { queryRun } from '../../query.ts';
import type { Subject } from '../figure.ts';

/** Kinds of problem, the most telling first. Apart from flipping, each problem is of the first kind that fits it. */
export const KINDS = {
  worse: 'got worse',
  better: 'got better',
  failed: 'has a failure',
  cut: 'truncated or refused',
  mixed: 'rewards differ',
  wrong: 'all wrong',
  right: 'all correct',
  even: 'rewards equal',
  unscored: 'not scored',
} as const;
export type Kind = keyof typeof KINDS;

export interface Choice {
  /** The view that has the run's fullest rows. */
  view: 'results' | 'rollouts' | 'problems';
  /** Their ids, the most wanted first. */
  problems: string[];
  /** How many problems the run has of each kind. */
  counts: Map<Kind, number>;
  sql: string;
}

const MAX_PROBLEMS = 120;
/** Episodes are many times as large. */
const MAX_GAMES = 24;

/** A problem's kind, as an aggregate of its rows in each view. */
export const KIND_SQL: Record<Choice['view'], string> = {
  results: `case when count(reward) < count(*) then 'failed' when bool_or(status <> 'ok') then 'cut'
      when min(reward) < max(reward) then 'mixed' when not bool_or(correct) then 'wrong'
      when bool_and(correct) then 'right' else 'even' end`,
  rollouts:
    "case when bool_or(status = 'failed') then 'failed' when bool_or(status <> 'ok') then 'cut' else 'unscored' end",
  problems: "'unscored'",
};

// Ids are hashes, so the lowest few are a fair draw, and the same one every time.
const drawSql = (view: Choice['view'], most: number): string => `with sorted as (
  select task, problem_id, ${view === 'results' ? 'min(error_type)' : 'null'} as error_type,
    ${KIND_SQL[view]} as kind
  from ${view} group by all)
select task, kind, error_type, count(*) as found, min(problem_id, ${most}) as drawn
from sorted group by all order by found desc, task, kind, error_type`;

interface Bucket {
  task: string;
  kind: Kind;
  found: number;
  drawn: string[];
}

/** The first of each list, then the second of each, and so on. */
const interleaved = <Item>(lists: Item[][]): Item[] =>
  lists
    .flatMap((list) => list.map((item, rank) => ({ item, rank })))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);

export const inList = (values: readonly string[]): string =>
  `(${[...new Set(values)].map(quoteText).join(', ')})`;

/** Takes turns among kinds, tasks and error types, so that a rare failure is shown as surely as a common success. */
export async function choose(
  { workspace, run }: Subject,
  flipped: readonly Flipped[],
): Promise<Choice | undefined> {
  const filled = run.stages.filter(({ shards }) => shards.length > 0);
  const view = (['results', 'rollouts', 'problems'] as const).find((name) =>
    filled.some((stage) => stage.view === name),
  );
  if (!view) return undefined;
  const stages = filled.filter((stage) => stage.view === view);
  const most =
    view === 'problems' || stages.some(({ columns }) => columns.episode) ? MAX_GAMES : MAX_PROBLEMS;
  const sql = drawSql(view, most);
  const buckets = await queryRun<Bucket>(workspace, run, sql);
  const flips = [
    ...groupBy(flipped, ({ task, model, kind }) => JSON.stringify([task, model, kind])).values(),
  ];
  const all: Bucket[] = [
    ...flips.map((own) => ({ ...(own[0] as Flipped), found: 0, drawn: own.map((flip) => flip.problem_id) })),
    ...buckets,
  ];
  const counts = new Map<Kind, number>();
  for (const { kind, found } of buckets) counts.set(kind, (counts.get(kind) ?? 0) + found);
  function ofKind(kind: string): string[] {
    const tasks = groupBy(
      all.filter((bucket) => bucket.kind === kind),
      ({ task }) => task,
    );
    return interleaved([...tasks.values()].map((own) => interleaved(own.map(({ drawn }) => drawn))));
  }
  const problems = [...new Set(interleaved(Object.keys(KINDS).map(ofKind)))].slice(0, most);
  return { view, problems, counts, sql };
}

import { type Comparison as Compared, compare, type Flipped } from '../reports/compare.ts';
import type { Side } from '../reports/pairing.ts';
import { queryRun, type Workspace } from '../reports/query.ts';
import { UsageError } from '../schemas/errors.ts';
import type { Manifest } from '../schemas/manifest.ts';
import { unknownName } from '../schemas/names.ts';
import { preview } from '../schemas/text.ts';
import { findRun, namedRun } from '../store/run-names.ts';
import { quoteText } from '../store/sql.ts';
import { Store } from '../store/store.ts';
import { openWorkspace, type QueryOptions } from './query.ts';

export type { PairedResult } from '../reports/compare.ts';
export { LEAST_GROUPS } from '../reports/significance.ts';
export type Flip = Flipped & { prompt: string };
export type Comparison = Compared<Flip>;

const DEFAULT_FLIPS = 1000;
const RELATIVE = ['previous', 'last-good'];

export interface DiffOptions extends Omit<QueryOptions, 'run'> {
  /** The most flipped problems to list each way, for each task and model. */
  flips?: number;
}

interface Named {
  run: string;
  model?: string;
}

const modelsOf = (run: Manifest | undefined): string[] => [
  ...new Set(run?.results.map((result) => result.model)),
];

/** Reads `RUN`, `RUN:MODEL`, or `MODEL` for a model of the latest run. A model's own name may hold a colon. */
function readName(store: Store, name: string, pipeline: string | undefined): Named {
  const find = (run: string): Manifest | undefined => findRun(store, run, { pipeline });
  if (!find(name) && modelsOf(find('latest')).includes(name)) return { run: 'latest', model: name };
  const [, run = name, model] = /^([^:]*):(.+)$/s.exec(name) ?? [];
  return { run: run || 'latest', model };
}

function sideOf(run: Manifest, model: string | undefined): Side {
  const models = modelsOf(run);
  if (models.length === 0) throw new UsageError(`Run ${run.id} (${run.status}) has no results to compare.`);
  if (model !== undefined && !models.includes(model))
    throw new UsageError(`Run ${run.id}: ${unknownName('model', model, models)}`);
  return { run, model };
}

/** `previous` and `last-good` count back from the other side, unless that names a model too. */
function sidesOf(store: Store, a: Named, b: Named, pipeline: string | undefined): [Side, Side] {
  if (RELATIVE.includes(a.run) && !RELATIVE.includes(b.run))
    return sidesOf(store, b, a, pipeline).reverse() as [Side, Side];
  const first = namedRun(store, a.run, { pipeline });
  const before = RELATIVE.includes(a.run) ? undefined : first.id;
  return [
    sideOf(first, a.model),
    sideOf(namedRun(store, b.run, { pipeline: first.pipeline, before }), b.model),
  ];
}

async function withPrompts(workspace: Workspace, { run }: Side, flips: Flipped[]): Promise<Flip[]> {
  if (flips.length === 0) return [];
  const rows = await queryRun<{ problem_id: string; prompt: string | null }>(
    workspace,
    run,
    `select problem_id, any_value(left(messages[-1].content, 1000)) as prompt from results
    where problem_id in (${flips.map((flip) => quoteText(flip.problem_id)).join(', ')}) group by all`,
  );
  const prompts = new Map(rows.map((row) => [row.problem_id, preview(row.prompt ?? '', 120)]));
  return flips.map((flip) => ({ ...flip, prompt: prompts.get(flip.problem_id) ?? '' }));
}

/**
 * Compares A with B on the problems that both scored. Each is a run, `RUN:MODEL`, or a model of the latest run.
 *
 *     const { results } = await diff('latest', 'last-good');
 */
export async function diff(a = 'latest', b = 'previous', options: DiffOptions = {}): Promise<Comparison> {
  const { pipeline, flips = DEFAULT_FLIPS } = options;
  if (!(Number.isSafeInteger(flips) && flips >= 0 && flips < 1e6))
    throw new UsageError('--flips takes a whole number under a million.');
  const store = new Store(options.store);
  const sides = sidesOf(store, readName(store, a, pipeline), readName(store, b, pipeline), pipeline);
  const workspace = await openWorkspace(store);
  try {
    const compared = await compare(workspace, ...sides, flips);
    return { ...compared, flipped: await withPrompts(workspace, sides[0], compared.flipped) };
  } finally {
    workspace.database.close();
  }
}

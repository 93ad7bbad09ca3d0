import { type Comparison, compare } from '../reports/compare.ts';
import type { Side } from '../reports/pairing.ts';
import { UsageError } from '../schemas/errors.ts';
import type { Manifest } from '../schemas/manifest.ts';
import { unknownName } from '../schemas/names.ts';
import { findRun, namedRun } from '../store/run-names.ts';
import { Store } from '../store/store.ts';
import { openWorkspace, type QueryOptions } from './query.ts';

export type { Flip, PairedResult } from '../reports/compare.ts';
export type { Comparison };

const DEFAULT_FLIPS = 1000;
const RELATIVE = ['previous', 'last-good'];

export interface DiffOptions extends Omit<QueryOptions, 'run'> {
  /** The most flipped problems to list for each task and model. */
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
    return await compare(workspace, ...sides, flips);
  } finally {
    workspace.database.close();
  }
}

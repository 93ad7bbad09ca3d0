import { basename, isAbsolute } from 'node:path';
import { stringify } from 'yaml';
import { isPlainObject } from '../../schemas/hash.ts';
import type { Manifest, StageRecord } from '../../schemas/manifest.ts';

/** A stage and all that feeds it, in the order that they ran. */
export function stepsOf({ stages }: Manifest, last: string): StageRecord[] {
  const names = new Set([last]);
  for (const stage of stages.toReversed())
    if (names.has(stage.name)) for (const name of [...stage.from, ...(stage.consults ?? [])]) names.add(name);
  return stages.filter((stage) => names.has(stage.name));
}

const WITHHELD = '(withheld)';
const PATH_KEYS = ['use', 'task', 'path', 'files', 'decontaminate', 'model', 'tokenizer', 'to'];

function withoutFolders(value: unknown): unknown {
  if (typeof value === 'string') return isAbsolute(value) ? basename(value) : value;
  if (Array.isArray(value)) return value.map(withoutFolders);
  if (!isPlainObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, withoutFolders(field)]));
}

/** A card is published, so it gives away no server's address and no folder of this machine. */
function publishable(
  { feed: _, patience: __, ...settings }: Record<string, unknown>,
  addresses: unknown[],
): object {
  const variable = (url: unknown): string =>
    `\${BASE_URL${addresses.indexOf(url) > 0 ? `_${addresses.indexOf(url) + 1}` : ''}}`;
  const entries = Object.entries(settings).map(([key, value]) => {
    if (key === 'baseUrl') return [key, Array.isArray(value) ? value.map(variable) : variable(value)];
    return [key, PATH_KEYS.includes(key) ? withoutFolders(value) : value];
  });
  return Object.fromEntries(entries);
}

/** The part of the pipeline that a stage's rows come from, as YAML. */
export function recipeOf(run: Manifest, last: string): string {
  const { seed, maxFailureRate, models, stages, written } = run.settings;
  const records = stepsOf(run, last);
  const benchmarks = records.flatMap(({ consults = [] }) =>
    consults.flatMap((name) => stepsOf(run, name).map((step) => step.name)),
  );
  const unpublished = records.flatMap((record) => record.unpublished ?? []);
  // A system message that the export takes out of its rows must not turn up on its card.
  const hidesSystem = (stages[last]?.system ?? 'keep') !== 'keep';
  const isHidden = (option: string): boolean =>
    unpublished.includes(option) || (hidesSystem && option === 'system');
  function shown(name: string, key: string): unknown {
    const value = stages[name]?.[key];
    if (key === 'options' && isPlainObject(value))
      return Object.fromEntries(
        Object.entries(value).map(([option, set]) => [option, isHidden(option) ? WITHHELD : set]),
      );
    if (key === 'rows' && benchmarks.includes(name)) return WITHHELD;
    return key === 'system' && hidesSystem && name !== last ? WITHHELD : value;
  }
  const steps = records.map(
    ({ name }) =>
      [name, Object.fromEntries((written[name] ?? []).map((key) => [key, shown(name, key)]))] as const,
  );
  const named = [
    ...records.flatMap((record) => record.models ?? []),
    ...steps.flatMap(([, step]) => [step.model, step.partners].flat()),
  ];
  const used = Object.entries(models).filter(([name]) => named.includes(name));
  const addresses = [...new Set(used.flatMap(([, { baseUrl }]) => baseUrl ?? []))];
  const section = (entries: (readonly [string, Record<string, unknown>])[]): object =>
    Object.fromEntries(entries.map(([name, settings]) => [name, publishable(settings, addresses)]));
  return stringify(
    { name: run.pipeline, seed, maxFailureRate, models: section(used), stages: section(steps) },
    { aliasDuplicateObjects: false, lineWidth: 0 },
  );
}

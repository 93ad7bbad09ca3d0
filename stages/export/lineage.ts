import { basename, isAbsolute } from 'node:path';
import { stringify } from 'yaml';
import { isPlainObject } from '../../schemas/hash.ts';
import type { Manifest, StageRecord } from '../../schemas/manifest.ts';

/** A stage and all that feeds it, in the order that they ran. */
export function stepsOf({ stages }: Manifest, last: string): StageRecord[] {
  const names = new Set([last]);
  for (const stage of stages.toReversed())
    if (names.has(stage.name)) for (const name of stage.from) names.add(name);
  return stages.filter((stage) => names.has(stage.name));
}

const PATH_KEYS = ['use', 'task', 'path', 'files', 'decontaminate', 'model', 'tokenizer', 'to'];

function withoutFolders(value: unknown): unknown {
  if (typeof value === 'string') return isAbsolute(value) ? basename(value) : value;
  if (Array.isArray(value)) return value.map(withoutFolders);
  if (!isPlainObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, withoutFolders(field)]));
}

/** A card is published, so it gives away no server's address and no folder of this machine. */
function publishable({ feed: _, patience: __, ...settings }: Record<string, unknown>): object {
  const entries = Object.entries(settings).map(([key, value]) => {
    if (key === 'baseUrl') return [key, `\${BASE_URL}`];
    return [key, PATH_KEYS.includes(key) ? withoutFolders(value) : value];
  });
  return Object.fromEntries(entries);
}

/** The part of the pipeline that a stage's rows come from, as YAML. */
export function recipeOf(run: Manifest, last: string): string {
  const { seed, models, stages, written } = run.settings;
  const steps = stepsOf(run, last).map(
    ({ name }) =>
      [name, Object.fromEntries((written[name] ?? []).map((key) => [key, stages[name]?.[key]]))] as const,
  );
  const named = steps.flatMap(([, step]) =>
    [step.model, step.partners, Object.values(step.models ?? {})].flat(),
  );
  const used = Object.entries(models).filter(([name]) => named.includes(name));
  const section = (entries: (readonly [string, Record<string, unknown>])[]): object =>
    Object.fromEntries(entries.map(([name, settings]) => [name, publishable(settings)]));
  return stringify(
    { name: run.pipeline, seed, models: section(used), stages: section(steps) },
    { aliasDuplicateObjects: false, lineWidth: 0 },
  );
}

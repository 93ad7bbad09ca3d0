import { canonicalJson, isPlainObject } from './hash.ts';
import { type Manifest, OWN_CODE, type StageRecord } from './manifest.ts';
import { preview } from './text.ts';

/** A setting with two values. One that is not set is null. */
export interface SettingChange {
  path: string;
  a: unknown;
  b: unknown;
}

export function settingChanges(a: unknown, b: unknown, path: string[] = []): SettingChange[] {
  if (isPlainObject(a) && isPlainObject(b)) {
    const keys = [...new Set([...Object.keys(a), ...Object.keys(b)])];
    return keys.flatMap((key) => settingChanges(a[key], b[key], [...path, key]));
  }
  return canonicalJson(a) === canonicalJson(b) ? [] : [{ path: path.join('.'), a: a ?? null, b: b ?? null }];
}

/** A run's settings, with the revisions that its servers named. */
export function settingsOf({
  settings: { written: _, models, ...rest },
  revisions,
}: Manifest): Omit<Manifest['settings'], 'written'> {
  const named = Object.entries(models).map(([name, model]) => [
    name,
    { revision: revisions[name], ...model },
  ]);
  return { ...rest, models: Object.fromEntries(named) };
}

export const showSetting = (value: unknown): string =>
  value === null ? '(not set)' : preview(typeof value === 'string' ? value : JSON.stringify(value), 60);

/** The names of the files, code and models that two records of a stage disagree on. */
export function basisChanges(a: StageRecord, b: StageRecord): string[] {
  return [...new Set([...Object.keys(a.basis), ...Object.keys(b.basis)])].filter(
    (name) => a.basis[name] !== b.basis[name],
  );
}

/** The same for whole runs, each name once. */
export function runBasisChanges(a: Manifest, b: Manifest): string[] {
  const names = a.stages.flatMap((stage) => {
    const other = b.stages.find(({ name }) => name === stage.name);
    return other ? basisChanges(stage, other) : [];
  });
  return [...new Set(names)].sort(
    (first, second) => Number(first === OWN_CODE) - Number(second === OWN_CODE),
  );
}

import {
  basisChanges,
  type SettingChange,
  settingChanges,
  settingsOf,
  showSetting,
} from '../../schemas/changes.ts';
import { type Manifest, modelBasis, type StageRecord } from '../../schemas/manifest.ts';
import { ownFailures } from '../../schemas/tally.ts';
import type { RehearsedStage } from './rehearsed-stage.ts';

/** A stage as the last run that had it left it. */
export interface Earlier {
  run: Manifest;
  record: StageRecord;
}

/** Settings that pace or guard the work, and shape no row. */
const IDLE =
  /\.(?:timeout|maxFailureRate|\w*[cC]oncurrency|retries|patience|apiKeyEnv|threads|optional|\w+PerMinute)$/;

const told = ({ path, a, b }: SettingChange): string => `${path}: ${showSetting(a)} -> ${showSetting(b)}`;

/** The settings, files, code and models that have changed for one stage. */
export function ownChanges({ record }: RehearsedStage, planned: Manifest, earlier: Earlier): string[] {
  const [before, now] = [settingsOf(earlier.run), settingsOf(planned)];
  const changes = (group: 'stages' | 'models', name: string): string[] =>
    settingChanges(before[group][name], now[group][name], [group, name])
      .filter(({ path }) => !IDLE.test(path))
      .map(told);
  const own = changes('stages', record.name);
  const kept = (record.models ?? []).filter((name) => before.models[name]);
  const ofModels = new Map(kept.map((name) => [modelBasis(name), changes('models', name)]));
  const hasOptions = own.some((change) => /^[^:]*\.(?:options|weights)\b/.test(change));
  const unexplained = basisChanges(earlier.record, record).filter((name) => {
    const isOnBoth = name in record.basis && name in earlier.record.basis;
    const isExplained = ofModels.get(name)?.length || (hasOptions && /options|weights/.test(name));
    return !isExplained && (isOnBoth || own.length === 0);
  });
  return [...own, ...[...ofModels.values()].flat(), ...unexplained.map((name) => `${name} changed`)];
}

/** Why a stage has something to build. */
export function reasonsFor(stage: RehearsedStage, planned: Manifest, earlier: Earlier | undefined): string[] {
  if (!earlier) return ['no run of this pipeline has built it'];
  const { run, record } = earlier;
  const filesOf = (input: StageRecord | undefined): string => String(input?.shards.map(({ file }) => file));
  const inputs = ([...stage.inputs, ...stage.consulted] as RehearsedStage[]).filter(
    (input) =>
      !input.isSettled ||
      filesOf(input.snapshot()) !== filesOf(run.stages.find(({ name }) => name === input.record.name)),
  );
  const { use, seed } = planned.settings.stages[record.name] ?? {};
  const isSeeded =
    use === 'generate' ? seed === undefined : use !== 'load' && use !== 'score' && inputs.length === 0;
  const reasons = [
    ...(isSeeded ? settingChanges(run.settings.seed, planned.settings.seed, ['seed']).map(told) : []),
    ...(stage.inputs.length === 0 ? settingChanges(run.limit, planned.limit, ['--limit']).map(told) : []),
    ...ownChanges(stage, planned, earlier),
  ];
  if (!record.done) reasons.push(`run ${run.id} did not finish it`);
  else if (!run.freed) reasons.push(...inputs.map((input) => `its input "${input.record.name}" changes`));
  if (reasons.length > 0) return reasons;
  return [
    ownFailures(record.tally) > 0
      ? 'rows that failed are tried again'
      : 'its shards are no longer in the store',
  ];
}

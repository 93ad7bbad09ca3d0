import { settingError, UsageError } from '../../schemas/errors.ts';
import { type ExportOptions, exportOptionsSchema } from '../../schemas/export.ts';
import type { SettingsOf } from '../../schemas/pipeline.ts';
import { type ShardSet, type Shards, unionRelation } from '../../store/shards.ts';
import { episodicOrigins } from '../shape.ts';
import type { Shape } from '../stage.ts';
import type { Format } from './formats/format.ts';
import { FORMATS } from './formats/index.ts';

type Settings = SettingsOf<'export'>;

const optionsOf = (format: Format): (keyof ExportOptions)[] => [
  ...format.unit.options,
  ...(format.options ?? []),
];

const formatsWhere = (test: (format: Format) => unknown): string =>
  Object.entries(FORMATS)
    .flatMap(([name, format]) => (test(format) ? name : []))
    .join(', ');

/** An option that would do nothing is a mistake. */
export function checkOptions(settings: Settings): void {
  const { format: name, reasoning, reasoningKey, include, feed, patience } = settings;
  const format = FORMATS[name];
  for (const option of exportOptionsSchema.keyof().options) {
    if (settings[option] === undefined || optionsOf(format).includes(option)) continue;
    const takers = formatsWhere((other) => optionsOf(other).includes(option));
    throw settingError(
      [option],
      `The format "${name}" has no use for it. Remove it, or choose from: ${takers}.`,
    );
  }
  if (reasoning === 'key' && !format.holdsReasoningKey) {
    const takers = formatsWhere((other) => other.holdsReasoningKey);
    throw settingError(
      ['reasoning'],
      `The format "${name}" has no room for such a key. These have: ${takers}.`,
    );
  }
  if (reasoningKey !== undefined && reasoning !== 'key')
    throw settingError(['reasoningKey'], 'It counts only with "reasoning: key". Add that, or remove it.');
  if (patience !== undefined && feed === undefined)
    throw settingError(['patience'], 'It counts only with "feed". Add that, or remove it.');
  if (include?.includes('unscored') && format.needs === 'results')
    throw settingError(
      ['include'],
      `The format "${name}" needs a reward for every reply. Remove "unscored".`,
    );
}

/** A trainer gets one reply to a prompt, and has the prompt's task score it. */
export function checkScorable(name: string, shape: Shape): void {
  const origins = Object.keys(shape.origins);
  if (origins.length > Object.keys(episodicOrigins(shape)).length) return;
  const rows = origins.length === 0 ? 'are single turns of episodes' : 'take several turns';
  throw settingError(
    ['format'],
    `These rows ${rows}, so one reply to a "${name}" row could not be scored. Export the replies, as with "chat".`,
  );
}

/** Rows without a split count as `train`, so an input that skipped the split would put test problems there. */
export async function checkSplits(inputs: ShardSet[], shards: Shards): Promise<void> {
  const name = "coalesce(split::varchar, 'train')";
  const [torn] = await shards.read<{ group_id: string; one: string; other: string }>(
    `select group_id, min(${name}) as one, max(${name}) as other from ${unionRelation(shards.store, inputs)}
      group by group_id having one != other limit 1`,
  );
  if (!torn) return;
  throw new UsageError(
    `The group ${torn.group_id} is in both "${torn.one}" and "${torn.other}". Pass all of the export's rows through one "split".`,
  );
}

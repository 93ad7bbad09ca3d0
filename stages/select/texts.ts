import { groupBy } from '../../schemas/lists.ts';
import { type ShardSet, type Shards, unionRelation } from '../../store/shards.ts';
import { quoteText } from '../../store/sql.ts';
import { episodicOrigins } from '../shape.ts';
import type { Shape } from '../stage.ts';
import { type Frame, frameOf, type Sample, unframe } from './frame.ts';

/** Frames are learnt from this many problems of each origin. */
const SAMPLE_SIZE = 64;

/** How to get from a row to what varies between problems. */
export interface Reading {
  /** The SQL of a row's whole text. */
  sql: string;
  /** What each origin's task puts around a problem. */
  frames: Map<string, Frame>;
  /** Lines that are left in every problem even so, since the data itself holds them. */
  common: Frame;
}

/** Every text in a value, however deep. */
export function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

export const episodicNames = (shape: Shape): string[] => Object.keys(episodicOrigins(shape));

/** An episode's prompt is only its opening. The rest comes of its data. */
function textSql(shape: Shape): string {
  const said = `coalesce(case when len(messages) = 1 then messages[1].content
    else array_to_string([_message.content for _message in messages], chr(10)) end, '')`;
  const prompt = shape.columns.tool_use ? `concat(${said}, chr(10) || tool_use::varchar)` : said;
  const names = episodicNames(shape).map(quoteText);
  if (names.length === 0) return prompt;
  return `concat(${prompt}, case when origin in (${names.join(', ')}) then concat(chr(10), task, ' ', data) end)`;
}

function sampleOf({ text, data }: { text: string; data: unknown }): Sample {
  const quoted = textsIn(data)
    .map((value) => value.trim())
    .filter((value) => text.includes(value));
  return { text, own: quoted.sort((a, b) => b.length - a.length)[0] };
}

export const varyingText = ({ frames }: Reading, origin: string, text: string): string =>
  unframe(text, frames.get(origin) ?? { head: '', tail: '' });

export async function learnReading(
  sets: readonly ShardSet[],
  shape: Shape,
  shards: Shards,
): Promise<Reading> {
  const rows = unionRelation(shards.store, sets);
  const sql = textSql(shape);
  // Ids are hashes, so the least ones are a fair sample, whatever the order of the rows.
  const ids = `select unnest(min(distinct problem_id, ${SAMPLE_SIZE})) from ${rows} group by origin`;
  const sampled = await shards.read<{ origin: string; text: string; data: unknown }>(
    `select distinct origin, ${sql} as text, data from (select * from ${rows} where problem_id in (${ids})) order by origin, text`,
  );
  const episodic = episodicNames(shape);
  const frames = new Map<string, Frame>();
  for (const [origin, problems] of groupBy(sampled, (row) => row.origin))
    frames.set(
      origin,
      frameOf(problems.map((row) => (episodic.includes(origin) ? { text: row.text } : sampleOf(row)))),
    );
  const reading = { sql, frames, common: { head: '', tail: '' } };
  const inner = new Set(sampled.map(({ origin, text }) => varyingText(reading, origin, text)));
  return inner.size > 1 ? { ...reading, common: frameOf([...inner].map((text) => ({ text }))) } : reading;
}

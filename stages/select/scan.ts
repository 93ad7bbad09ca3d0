import { mapInOrder } from '../in-order.ts';
import type { Computation } from '../jobs/compute.ts';
import type { Code } from '../jobs/workers.ts';
import type { StageContext } from '../stage.ts';
import type { Roll } from './roll.ts';
import type { Reading } from './texts.ts';

const CHUNK_PROBLEMS = 256;
const SHARDS_AT_ONCE = 3;

export interface ProblemText {
  at: number;
  origin: string;
  text: string;
  /** The replies that its prompt already holds. */
  turn: number;
  /** The same above 0 for problems that were made as one group, such as the positions of a game. */
  siblings: number;
}

export interface Scanner<Setup, Result> {
  /** The module whose default export is `work`. */
  url: string;
  work(setup: Setup, problems: ProblemText[]): Result;
}

/** Runs a scanner in the workers over the problems that are still in, and yields each chunk with its result, in order. */
export async function* scan<Setup extends { reading: Reading }, Result>(
  roll: Roll,
  { url, work }: Scanner<Setup, Result>,
  setup: Setup,
  { shards, workers, stopped }: StageContext,
): AsyncGenerator<[ProblemText[], Result]> {
  const code: Code<Computation> = { value: work, url, hash: '' };
  const isMade = roll.shape.columns.episode_id
    ? 'episode_id is not null or difficulty is not null'
    : 'difficulty is not null';
  const columns = `_at::integer, origin, ${setup.reading.sql},
    len([1 for _message in messages if _message.role = 'assistant'])::integer,
    case when ${isMade} then (hash(group_id) % 2147483647)::integer + 1 else 0 end`;
  const scanned = mapInOrder(roll.inputs.keys(), SHARDS_AT_ONCE, async (index) => {
    const rows = await shards.database.session((session) =>
      session.values(`select ${columns} from ${roll.remaining(index)} order by _at`),
    );
    const problems = rows.map(
      ([at, origin, text, turn, siblings]) => ({ at, origin, text, turn, siblings }) as ProblemText,
    );
    const chunks: ProblemText[][] = [];
    while (problems.length > 0) chunks.push(problems.splice(0, CHUNK_PROBLEMS));
    const results = await workers.map({ name: 'compute', code, setup, timeout: Infinity }, chunks);
    return results.map((result, at): [ProblemText[], Result] => {
      if (result.failure) throw new Error(`Problems could not be compared. ${result.failure.message}`);
      return [chunks[at] as ProblemText[], result.value as Result];
    });
  });
  for await (const chunks of scanned) {
    stopped.throwIfAborted();
    yield* chunks;
  }
}

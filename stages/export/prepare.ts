import type { Columns } from '../../schemas/columns.ts';
import type { Shard } from '../../schemas/manifest.ts';
import { emptyTally } from '../../schemas/tally.ts';
import type { ShardStage, Slice } from '../stage.ts';

/** Work on a shard that SQL cannot do. It drops nothing: a row that it cannot serve gets the reason in `_fault`. */
export interface Preparation {
  key: unknown;
  /** Those of the rows that it gives. */
  columns: Columns;
  apply(input: Slice['input']): Promise<Shard[]>;
}

/** The steps as one stage, so that they are cached by shard and run while later rows are still being made. */
export function preparingStage(steps: Preparation[]): ShardStage | undefined {
  const last = steps.at(-1);
  if (!last) return undefined;
  return {
    mode: 'each',
    shape: { kind: 'table', columns: last.columns, origins: {} },
    key: steps.map((step) => step.key),
    async build({ input }) {
      let { shards, columns }: { shards: Shard[]; columns: Columns } = input;
      for (const step of steps) {
        const made: Shard[] = [];
        for (const shard of shards) made.push(...(await step.apply({ shards: [shard], columns })));
        [shards, columns] = [made, step.columns];
      }
      return { shards, tally: emptyTally() };
    },
  };
}

import type { Columns } from '../../schemas/columns.ts';
import type { Shard } from '../../schemas/manifest.ts';
import { emptyTally } from '../../schemas/tally.ts';
import type { Built } from '../../store/cache.ts';
import type { StageContext } from '../stage.ts';

/** Deals out loaded problems in order, some at a time. A problem's rows stay together. */
export class Portions {
  private dealt = 0;

  constructor(
    private readonly shards: readonly Shard[],
    /** The number of problems in each shard. */
    private readonly counts: readonly number[],
    private readonly columns: Columns,
    private readonly context: StageContext,
  ) {}

  get total(): number {
    return this.counts.reduce((sum, count) => sum + count, 0);
  }

  /** The next `count` problems, or all that are left. Given a `round`, they gain that column. */
  async take(count: number, round?: number): Promise<Required<Pick<Built, 'shards' | 'problems'>>> {
    const [from, to] = [this.dealt, Math.min(this.total, this.dealt + count)];
    const shards: Shard[] = [];
    let start = 0;
    for (const [index, shard] of this.shards.entries()) {
      const size = this.counts[index] ?? 0;
      const [first, end] = [Math.max(0, from - start), Math.min(size, to - start)];
      start += size;
      if (end - first === size && round === undefined) shards.push(shard);
      else if (first < end) shards.push(...(await this.cut(shard, first, end, round)));
    }
    this.dealt = to;
    return { shards, problems: to - from };
  }

  private async cut(shard: Shard, first: number, end: number, round: number | undefined): Promise<Shard[]> {
    const { shards, cached } = this.context;
    const rows = shards.relation({ shards: [shard], columns: this.columns });
    const chosen = `select distinct ordinal from ${rows} order by ordinal limit ${end - first} offset ${first}`;
    const added = round === undefined ? '' : `, ${round}::bigint as round`;
    const query = `select *${added} from ${rows} where ordinal in (${chosen}) order by file_row_number`;
    const built = await cached([shard, first, end, round], async () => ({
      shards: await shards.write(query),
      tally: emptyTally(),
    }));
    return built.shards;
  }
}

import { quoteName } from '../../schemas/columns.ts';
import type { Shard } from '../../schemas/manifest.ts';
import type { Built } from '../../store/cache.ts';
import { emptyRelation } from '../../store/sql.ts';
import { numbered } from '../extend.ts';
import type { Shape, Slice, StageContext } from '../stage.ts';
import { eachShard, joinBuilt, sieve, withTable } from './sieve.ts';

/** A problem to drop. `copy_of` is the `_at` of another, which its detail then names. */
export interface Verdict {
  _at: number;
  reason: string;
  detail?: string;
  copy_of?: number;
}

const VERDICT_COLUMNS = { _at: 'BIGINT', reason: 'VARCHAR', detail: 'VARCHAR', copy_of: 'BIGINT' };

/**
 * A narrow table with one row a problem, on which the steps that compare problems mark those that they drop.
 * `_at` is the number of the problem's first row among all rows. The wide rows stay in their shards.
 */
export class Roll {
  /** The number of problems. */
  size = 0;
  private readonly starts = [0];

  private constructor(
    readonly table: string,
    private readonly files: readonly Shard[],
    readonly shape: Shape,
    private readonly context: StageContext,
  ) {
    for (const { rows } of files) this.starts.push((this.starts.at(-1) as number) + rows);
  }

  /** Lists the problems of `files`, each with its first row's values of `columns`, as text. */
  static use<T>(
    files: readonly Shard[],
    shape: Shape,
    columns: readonly string[],
    context: StageContext,
    work: (roll: Roll) => Promise<T>,
  ): Promise<T> {
    const values = columns.map(
      (name, index) => `, first(${quoteName(name)}::varchar order by _row) as value_${index}`,
    );
    const listed = (rows: string, start: number): string =>
      `select ${start} + min(_row) as _at, origin, problem_id, null::varchar as _reason, null::varchar as _detail ${values.join('')} from ${rows} group by origin, problem_id order by 1`;
    return withTable(
      context.shards,
      listed(emptyRelation({ ...shape.columns, _row: 'BIGINT' }), 0),
      async (table) => {
        const roll = new Roll(table, files, shape, context);
        for (const [index, input] of roll.inputs.entries()) {
          context.stopped.throwIfAborted();
          roll.size += await roll.run(
            `insert into ${table} ${listed(numbered(context.shards, input), roll.starts[index] as number)}`,
          );
        }
        return work(roll);
      },
    );
  }

  get inputs(): Slice['input'][] {
    return this.files.map((file) => ({ shards: [file], columns: this.shape.columns }));
  }

  /** The first row of each problem of a shard that is still in, with its `_at`. */
  remaining(index: number): string {
    const rows = numbered(this.context.shards, this.inputs[index] as Slice['input']);
    return `(select * from ${rows} join (select _at from ${this.part(index)} where _reason is null) on _at = _row + ${this.starts[index]})`;
  }

  run(sql: string): Promise<number> {
    return this.context.shards.database.session((session) => session.run(sql));
  }

  /** Drops the problems that `find` reports. */
  async drop(find: (report: (verdict: Verdict) => void) => Promise<void>): Promise<void> {
    const spool = this.context.shards.spool();
    try {
      await find((verdict) => spool.add(verdict));
      const named = `select _found._at, reason, coalesce(detail, 'of problem ' || problem_id || ' from ' || origin) as detail
        from ${spool.relation(VERDICT_COLUMNS)} _found left join ${this.table} _other on _other._at = copy_of`;
      await this.run(
        `update ${this.table} _roll set _reason = reason, _detail = detail from (${named}) _named where _roll._at = _named._at`,
      );
    } finally {
      spool.discard();
    }
  }

  /** A shard that loses no problem is passed on as it is. */
  async write(): Promise<Built> {
    const { shards } = this.context;
    const parts = await eachShard(this.inputs, this.context, async (input, index) => {
      const dropped = `(select origin as _origin, problem_id as _id, _reason, _detail from ${this.part(index)} where _reason is not null)`;
      const losesSome = (await shards.read(`select 1 from ${dropped} limit 1`)).length > 0;
      const judged = `select * from ${numbered(shards, input)} left join ${dropped}
        on origin is not distinct from _origin and problem_id is not distinct from _id`;
      return sieve(shards, input, this.shape, losesSome ? judged : undefined);
    });
    return joinBuilt(parts);
  }

  private part(index: number): string {
    return `(select * from ${this.table} where _at >= ${this.starts[index]} and _at < ${this.starts[index + 1]})`;
  }
}

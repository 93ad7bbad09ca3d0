import { existsSync, readdirSync } from 'node:fs';
import { type Columns, columnsOf, mergeColumns, quoteName } from '../schemas/columns.ts';
import { MAX_REPLY_BYTES } from '../schemas/limits.ts';
import type { Manifest, StageRecord } from '../schemas/manifest.ts';
import { callSchema, columnsFor, EPISODE_COLUMNS, rejectSchema } from '../schemas/rows.ts';
import { rowsIn } from '../schemas/tally.ts';
import type { Session } from './database.ts';
import { metricsRelation, runsRelation } from './history.ts';
import { macrosFor } from './macros.ts';
import { shardRelation, unionRelation } from './shards.ts';
import { columnTypes, conform, emptyRelation, quotePath, quoteText } from './sql.ts';
import { episodeStages, stepsRelation } from './steps.ts';
import type { Store } from './store.ts';

const PLACE: Columns = { run: 'VARCHAR', stage: 'VARCHAR' };

type Cell = string | number | null;

/** A small table from values in hand. */
function literalTable(columns: Columns, rows: Cell[][]): string {
  if (rows.length === 0) return emptyRelation(columns);
  const literal = (cell: Cell): string => (typeof cell === 'string' ? quoteText(cell) : String(cell));
  const values = rows.map((row) => `(${row.map(literal).join(', ')})`).join(', ');
  const names = Object.keys(columns);
  const untyped = Object.fromEntries(names.map((name) => [name, '']));
  return `(select ${conform(untyped, columns)} from (values ${values}) _values(${names.map(quoteName).join(', ')}))`;
}

/** The SQL behind every view of some runs. */
export class Views {
  constructor(
    private readonly store: Store,
    private readonly runs: readonly Manifest[],
  ) {}

  get names(): string[] {
    return [...this.definitions().keys()];
  }

  /** The views whose names appear in a query. */
  namedIn(query: string): string[] {
    return this.names.filter((name) =>
      name.split('.').every((part) => new RegExp(`\\b${part}(?!\\w)`, 'i').test(query)),
    );
  }

  statements(names: readonly string[]): string[] {
    const definitions = this.definitions();
    const views = names.map(
      (name) =>
        `create or replace view ${name.split('.').map(quoteName).join('.')} as select * from ${definitions.get(name)?.()}`,
    );
    return ['create schema if not exists stage', ...views];
  }

  /** Binding a view opens its files, so only the views that the query may use are made. */
  async create(session: Session, query: string): Promise<void> {
    const wanted = /\bshow\b|information_schema|duckdb_/i.test(query) ? this.names : this.namedIn(query);
    await session.run([...(await macrosFor(query)), ...this.statements(wanted)].join(';\n'));
  }

  private definitions(): Map<string, () => string> {
    const views = new Map<string, () => string>();
    for (const kind of ['problems', 'rollouts', 'results'] as const) {
      views.set(kind, () => this.union(columnsFor(kind), (stage) => stage.view === kind, true));
    }
    views.set('steps', () => this.steps());
    views.set('rejects', () => this.rejects());
    views.set('dropped', () => this.dropped());
    views.set('calls', () => this.calls());
    views.set('stages', () => this.stageCounts());
    views.set('runs', () => runsRelation(this.store));
    views.set('metrics', () => metricsRelation(this.store));
    for (const { name } of this.runs.flatMap((run) => run.stages)) {
      views.set(`stage.${name}`, () => this.union({}, (stage) => stage.name === name, false));
    }
    return views;
  }

  private rows(run: Manifest, stage: StageRecord, oneRowAProblem: boolean): string {
    if (stage.query) {
      const inputs = stage.prepared
        ? [{ shards: stage.shards, columns: stage.prepared }]
        : run.stages.filter(({ name }) => stage.from.includes(name));
      return `(with input as ${unionRelation(this.store, inputs)} ${stage.query})`;
    }
    const rows = shardRelation(this.store, stage.shards, stage.columns);
    return oneRowAProblem && stage.repeats
      ? `(select distinct on (ordinal) * from ${rows} order by ordinal)`
      : rows;
  }

  private union(least: Columns, wanted: (stage: StageRecord) => boolean, oneRowAProblem: boolean): string {
    const parts = this.runs.flatMap((run) => run.stages.filter(wanted).map((stage) => ({ run, stage })));
    const {
      run: _run,
      stage: _stage,
      ...columns
    } = mergeColumns([least, ...parts.map(({ stage }) => stage.columns)]);
    if (parts.length === 0) return emptyRelation({ ...PLACE, ...columns });
    const selects = parts.map(
      ({ run, stage }) =>
        `select ${place(run, stage)}, ${conform(stage.columns, columns)} from ${this.rows(run, stage, oneRowAProblem)}`,
    );
    return `(${selects.join(' union all ')})`;
  }

  /** Each episode is listed with its scores, or as it was played if no stage scored it. */
  private steps(): string {
    const listed = new Set(this.runs.flatMap((run) => episodeStages(run.stages)));
    return stepsRelation(
      this.union({ ...columnsFor('results'), ...EPISODE_COLUMNS }, (stage) => listed.has(stage), false),
    );
  }

  private rejects(): string {
    const columns = columnsOf(rejectSchema.shape);
    const selects = this.runs.flatMap((run) =>
      run.stages
        .filter((stage) => stage.rejects.length > 0)
        .map(
          (stage) =>
            `select ${place(run, stage)}, ${conform(columns, columns)} from ${shardRelation(this.store, stage.rejects, columns)}`,
        ),
    );
    return selects.length > 0 ? `(${selects.join(' union all ')})` : emptyRelation({ ...PLACE, ...columns });
  }

  /** The rejects of a `select` stage each hold their whole row. */
  private dropped(): string {
    const parts = this.runs.flatMap((run) =>
      run.stages.filter(({ use }) => use === 'select').map((stage) => ({ run, stage })),
    );
    const why = { drop_reason: 'VARCHAR', drop_detail: 'VARCHAR' };
    const all = mergeColumns([columnsFor('results'), ...parts.map(({ stage }) => stage.columns)]);
    const columns = Object.fromEntries(
      Object.entries(all).filter(([name]) => !(name in { ...PLACE, ...why })),
    );
    const selects = parts
      .filter(({ stage }) => stage.rejects.length > 0)
      .map(
        ({ run, stage }) =>
          `select ${place(run, stage)}, reason as drop_reason, detail as drop_detail, ${conform(stage.columns, columns, 'whole.')} from ${shardRelation(this.store, stage.rejects, {})}`,
      );
    return selects.length > 0
      ? `(${selects.join(' union all ')})`
      : emptyRelation({ ...PLACE, ...why, ...columns });
  }

  private calls(): string {
    const folder = this.store.path('journal');
    const ids = new Set(this.runs.map((run) => run.id));
    const files = (existsSync(folder) ? readdirSync(folder) : [])
      .filter((name) => name.endsWith('.jsonl') && ids.has(name.split('.')[0] ?? ''))
      .map((name) => quotePath(this.store.path('journal', name)));
    const columns = columnsOf(callSchema.shape);
    const options = `format = 'newline_delimited', hive_partitioning = false, maximum_object_size = ${4 * MAX_REPLY_BYTES}`;
    // A torn last line reads as a row of nulls.
    const lines =
      files.length > 0
        ? `read_json([${files.join(', ')}], ${options}, ignore_errors = true, columns = ${columnTypes(columns)})`
        : emptyRelation(columns);
    return `(select * replace (epoch_ms(time::bigint) as time) from ${lines} where key is not null)`;
  }

  private stageCounts(): string {
    const counts = ['rows_in', 'kept', 'dropped', 'failed', 'built', 'cached', 'calls', 'reused'];
    return literalTable(
      {
        ...PLACE,
        use: 'VARCHAR',
        ...Object.fromEntries(counts.map((name) => [name, 'BIGINT'])),
        cost: 'DOUBLE',
      },
      this.runs.flatMap((run) =>
        run.stages.map(({ name, use, tally, built, cached, calls, reused, cost }) => {
          const { kept, dropped, failed } = tally;
          return [
            run.id,
            name,
            use,
            rowsIn(tally),
            kept,
            dropped,
            failed,
            built,
            cached,
            calls,
            reused.count,
            cost,
          ];
        }),
      ),
    );
  }
}

const place = (run: Manifest, stage: StageRecord): string =>
  `${quoteText(run.id)} as run, ${quoteText(stage.name)} as stage`;

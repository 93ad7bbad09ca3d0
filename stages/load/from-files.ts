import type { Columns } from '../../schemas/columns.ts';
import { atSetting, settingError, UsageError } from '../../schemas/errors.ts';
import { fileHash } from '../../schemas/file-hash.ts';
import { contentId } from '../../schemas/hash.ts';
import { columnKey } from '../../schemas/names.ts';
import type { Options } from '../../schemas/options.ts';
import type { SettingsOf } from '../../schemas/pipeline.ts';
import { ROUND_COLUMN } from '../../schemas/rounds.ts';
import { columnsFor } from '../../schemas/rows.ts';
import { countReason, emptyTally, rowsIn } from '../../schemas/tally.ts';
import { TOOL_COLUMNS } from '../../schemas/tools.ts';
import type { Built } from '../../store/cache.ts';
import { cellOf, type FileRow, objectRow } from '../../store/files/file-row.ts';
import { findFiles } from '../../store/files/find.ts';
import { checkColumns, readFiles } from '../../store/files/read.ts';
import { mapInOrder } from '../in-order.ts';
import { Ledger } from '../ledger.ts';
import { SHARD_SIZE, type Stage, type StageContext, type Unit } from '../stage.ts';
import type { TaskSetup } from '../task-setup.ts';
import { Collector } from './collector.ts';
import { OtherColumns } from './other-columns.ts';
import { Portions } from './portions.ts';
import { ProblemReader } from './problem-reader.ts';

interface Loaded {
  columns: Columns;
  /** The number of problems in each shard. */
  problems: number[];
  repeats: boolean;
  /** The file's own names for the columns that it keeps. */
  names: string[];
}

/** The same label gives the same id in every format. A blank one ties nothing together. */
function groupId(cell: unknown): string | undefined {
  const label = typeof cell === 'object' ? cell : String(cell).trim();
  return label === null || label === '' ? undefined : contentId(label);
}

/** Some of what was loaded. The first portion also accounts for the rows that were set aside. */
function portionOf(all: Built, taken: Pick<Built, 'shards' | 'problems'>, isFirst: boolean): Built {
  const kept = taken.shards.reduce((sum, shard) => sum + shard.rows, 0);
  return {
    ...(isFirst && all),
    ...taken,
    tally: { ...(isFirst ? structuredClone(all.tally) : emptyTally()), kept },
  };
}

/** Reads problems from users' files, or from rows in the pipeline itself. */
export async function planFiles(
  settings: SettingsOf<'load'>,
  setup: TaskSetup,
  context: StageContext,
): Promise<Stage> {
  const { name: origin, shards, workers } = context;
  const { path = [], rows: listed } = settings;
  const files = await atSetting(['path'], () => (listed ? [] : findFiles(path, context.folder)));
  const group = settings.group === undefined ? undefined : columnKey(settings.group);
  const replies = Object.values(context.models).flatMap((model) =>
    model.provider === 'column' ? columnKey(model.column) : [],
  );
  const reader = new ProblemReader(setup, workers, { ...settings, replies, purpose: 'load' });
  const { required, layouts, used } = reader.columns;
  const options = {
    required: group ? [...required, group] : required,
    layouts,
    used: [...used, ...replies],
    decimal: settings.decimal,
  };
  const remedy = reader.readsWholeRows
    ? 'Mend the name in the stage\'s "options".'
    : 'Map the task\'s columns to the file\'s under "columns".';

  function* sources(): Generator<[batches: AsyncIterable<FileRow[]> | FileRow[][], isAllText: boolean]> {
    for (const file of files) yield [readFiles([file], options, remedy), file.format === 'table'];
    if (!listed) return;
    const rows = listed.map((row, index) => objectRow(row, `row ${index + 1}`));
    checkColumns(rows, 'The list', options, remedy);
    yield [[rows], false];
  }

  async function build(unit: Unit): Promise<Built<Loaded>> {
    const ledger = new Ledger(shards);
    const others = new OtherColumns(
      used,
      replies,
      Object.keys({ ...setup.task.adds, ...setup.guideColumns }),
    );
    const collector = new Collector(shards, ledger, setup.task.shardSize ?? SHARD_SIZE);
    for (const [batches, isAllText] of sources()) {
      const fieldsOf = (cells: Options, place: string): Options => {
        const fields = { group_id: group === undefined ? undefined : groupId(cellOf(cells, group)) };
        others.keep(cells, isAllText, place, fields);
        return fields;
      };
      const holdsReply = (cells: Options): boolean => replies.some((column) => Object.hasOwn(cells, column));
      for await (const rows of mapInOrder(batches, workers.size + 1, (batch) => reader.read(batch))) {
        context.stopped.throwIfAborted();
        for (const row of rows) collector.take(row, fieldsOf, holdsReply);
        unit.advance(rows.length);
      }
    }
    const columns = {
      ...columnsFor('problems'),
      ...(collector.usesTools && { tool_use: TOOL_COLUMNS.tool_use }),
      ...setup.guideColumns,
      ...others.columns,
    };
    const written = await collector.write(columns, { origin, task: setup.task.name });
    const detail = {
      columns,
      problems: written.map((entry) => entry.problems),
      repeats: collector.hasRepeats,
      names: others.names,
    };
    const built = { shards: written.map((entry) => entry.shard), ...(await ledger.close()), detail };
    if (built.tally.kept > 0) return built;
    const [first] = built.tally.reasons;
    if (!first)
      throw new UsageError(
        `There are no rows in ${listed ? 'the list. Add some' : `${path.join(', ')}. Check the path`}.`,
      );
    // By default pandas writes one object that holds whole columns.
    const isLoneObject = rowsIn(built.tally) === 1 && files[0]?.format === 'json';
    const hint = isLoneObject ? ' Write one object a row (in pandas, orient="records").' : '';
    throw new UsageError(`No row could be used. ${first.examples[0]} (${first.reason}).${hint}`);
  }

  const contents: unknown[] = [];
  for (const file of files) {
    const hash = await fileHash(file.path).catch((error: Error) => {
      throw settingError(['path'], `Cannot read ${file.name}: ${error.message}`);
    });
    // The name is in the key because rejected rows are listed by it.
    contents.push([file.name, hash]);
    context.restsOn(`the file ${file.name}`, hash);
  }
  const key = [
    origin,
    setup.code.hash,
    setup.options('problem', 'prompt').key,
    settings.columns,
    JSON.stringify(listed),
    group,
    settings.decimal,
    replies.toSorted(),
    contents,
  ];
  // The whole file is read while planning: its columns are needed, and its mistakes must be found before any call.
  const all = await atSetting([listed ? 'rows' : 'path'], () => context.cached(key, build));
  const { columns, problems, repeats, names } = all.detail as Loaded;
  setup.columns = [...names, ...Object.keys(settings.columns)];
  if (settings.rounds && Object.keys(columns).some((name) => name.toLowerCase() in ROUND_COLUMN))
    throw settingError(
      ['rounds'],
      'They add the column "round", which the file already has. Rename it there.',
    );
  const portions = new Portions(all.shards, problems, columns, context);
  const { limit = Infinity } = context;
  const source = {
    mode: 'source',
    view: 'problems',
    shape: {
      kind: 'problems',
      columns: { ...columns, ...(settings.rounds && ROUND_COLUMN) },
      origins: { [origin]: setup },
      repeats,
    },
  } as const;
  const whole = settings.rounds ? undefined : portionOf(all, await portions.take(limit), true);
  if (whole)
    countReason(whole.tally, {
      fate: 'dropped',
      reason: 'past --limit',
      count: all.tally.kept - whole.tally.kept,
      examples: [],
    });
  return {
    ...source,
    expected: whole?.tally.kept ?? Math.min(portions.total, limit),
    async *produce(order) {
      yield order
        ? portionOf(all, await portions.take(order.count, order.round), order.round === 1)
        : (whole as Built);
    },
  };
}

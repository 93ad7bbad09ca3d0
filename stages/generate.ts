import { atSetting, settingError } from '../schemas/errors.ts';
import { contentHash } from '../schemas/hash.ts';
import { kindMix } from '../schemas/kinds.ts';
import type { Shard } from '../schemas/manifest.ts';
import type { SettingsOf } from '../schemas/pipeline.ts';
import { columnsFor, type Problem } from '../schemas/rows.ts';
import { rolesIn } from '../schemas/task.ts';
import { formatCount, plural } from '../schemas/text.ts';
import { TOOL_COLUMNS } from '../schemas/tools.ts';
import type { Built } from '../store/cache.ts';
import { Calls } from './calls.ts';
import { IdTable } from './id-table.ts';
import type { Job } from './jobs/workers.ts';
import { Ledger } from './ledger.ts';
import { checkRoleNames, Roles } from './roles.ts';
import { type PlanStage, SHARD_SIZE, type Unit } from './stage.ts';
import { TaskSetup } from './task-setup.ts';

/** A task has run out after this many candidates in a row give nothing new, and is broken after this many fail. */
const MAX_BARREN = 5000;
const MAX_FAILING = 20;
/** An author's candidates are paid for, so it is given up on much sooner. */
const MAX_BARREN_AUTHORED = 50;

/** Where the next problem comes from: a candidate, and a place in the group that it yields. */
interface Cursor {
  candidate: number;
  member: number;
}

export function generateJob(
  setup: TaskSetup,
  seed: number | string,
  mix: number[],
  timeout: number,
  kinds?: Record<string, number>,
): Job<'generate'> {
  const problem = setup.options('problem');
  const roles = rolesIn('generate', setup.needs.roles);
  // An author's replies are paid for, so a new option must change only the requests that it is part of.
  const stream = contentHash([String(seed), setup.task.name, roles.length > 0 ? {} : problem.key]);
  const promptOptions = setup.options('problem', 'prompt').values;
  return {
    name: 'generate',
    code: setup.code,
    timeout,
    setup: {
      stream,
      mix,
      kinds: kindMix(setup.needs.kinds, kinds),
      roles,
      problemOptions: problem.values,
      promptOptions,
    },
  };
}

export const plan: PlanStage<SettingsOf<'generate'>> = async (settings, context) => {
  const { name: origin, shards, workers } = context;
  const code = await atSetting(['task'], () => context.task(settings.task));
  const setup = await TaskSetup.of(code, settings.options, context.folder);
  const { task } = setup;
  if (!task.generate)
    throw settingError(['task'], `The task "${task.name}" makes no problems. Read them with "use: load".`);

  const job = generateJob(
    setup,
    settings.seed ?? context.seed,
    settings.difficulty,
    settings.timeout,
    settings.kinds,
  );
  const roles = await Roles.bind(setup, 'generate', settings.models, context);
  checkRoleNames(settings.models, roles.names);
  const isPaid = roles.names.length > 0;
  const maxBarren = isPaid ? MAX_BARREN_AUTHORED : MAX_BARREN;
  const key = [
    origin,
    roles.key,
    code.hash,
    job.setup.stream,
    job.setup.mix,
    job.setup.kinds,
    setup.options('problem', 'prompt').key,
  ];
  const columns = {
    ...columnsFor('problems'),
    ...(task.tools && { tool_use: TOOL_COLUMNS.tool_use }),
    ...(setup.needs.kinds.length > 0 && { kind: 'VARCHAR' }),
    ...setup.guideColumns,
  };
  const count = Math.min(settings.count, context.limit ?? Infinity);
  const seen = new IdTable();
  /** Cached shards, whose ids are read only if a later shard must be built. */
  const unread: Shard[] = [];

  async function build(start: Cursor, ordinal: number, wanted: number, unit: Unit): Promise<Built<Cursor>> {
    for (const shard of unread.splice(0)) {
      const earlier = await shards.read<Problem>(
        `select problem_id from ${shards.relation({ shards: [shard], columns })}`,
      );
      for (const problem of earlier) seen.add(problem.problem_id);
    }
    const ledger = new Ledger(shards);
    const calls = new Calls(context);
    const spool = shards.spool();
    let { candidate, member } = start;
    let [barren, failing] = [0, 0];
    const goesOn = (): boolean => spool.rows < wanted && barren < maxBarren && failing < MAX_FAILING;
    while (goesOn()) {
      context.stopped.throwIfAborted();
      // Groups fill a shard with fewer candidates, so the first batch only finds out how much each gives.
      const tried = candidate - start.candidate;
      const needed =
        spool.rows === 0
          ? Math.max(Math.min(workers.size, wanted), tried)
          : ((wanted - spool.rows) * tried) / spool.rows;
      // A candidate too many is cheap, unless an author is paid for it.
      const most = isPaid ? wanted - spool.rows : SHARD_SIZE;
      const batch = Array.from(
        { length: Math.min(Math.ceil(needed) + barren, most) || 1 },
        (_, index) => candidate + index,
      );
      const before = spool.rows;
      const asked = batch.map((item) => [{ item, turn: { problem: job.setup.stream, step: item } }]);
      for (const result of await roles.run(workers, job, asked, calls)) {
        if (!goesOn()) break;
        barren++;
        failing = result.failure ? failing + 1 : 0;
        if (result.failure) ledger.lose(result.failure, `candidate ${candidate}`);
        const { group = [], dropped } = result.failure ? {} : result.value;
        if (dropped !== undefined) ledger.drop(dropped, `candidate ${candidate}`);
        for (const problem of group.slice(member)) {
          if (spool.rows === wanted) break;
          member++;
          if (seen.add(problem.problem_id)) {
            ledger.drop('duplicate', `candidate ${candidate}`);
            continue;
          }
          barren = 0;
          spool.add({ origin, task: task.name, ordinal: ordinal + spool.rows, ...problem } satisfies Problem);
        }
        if (member >= group.length) [candidate, member] = [candidate + 1, 0];
      }
      unit.advance(spool.rows - before);
    }
    ledger.keep(spool.rows);
    return {
      shards: await shards.writeSpool(spool, columns),
      ...(await ledger.close()),
      replies: calls.replies,
      detail: { candidate, member },
    };
  }

  async function* produce(): AsyncGenerator<Built> {
    let cursor: Cursor = { candidate: 0, member: 0 };
    let previous: Shard[] = [];
    for (let made = 0; made < count; ) {
      const wanted = Math.min(task.shardSize ?? SHARD_SIZE, count - made);
      let isNew = false;
      const built = await context.cached([key, previous, cursor, made, wanted], (unit) => {
        isNew = true;
        return build(cursor, made, wanted, unit);
      });
      if (!isNew) unread.push(...built.shards);
      yield built;
      [cursor, previous] = [built.detail ?? cursor, built.shards];
      made += built.tally.kept;
      if (built.tally.kept < wanted) {
        const cause = built.tally.failed > built.tally.dropped ? 'kept failing' : 'ran out';
        context.note(
          `"${task.name}" ${cause} after ${plural(made, 'distinct problem')} of ${formatCount(count)}.`,
        );
        return;
      }
    }
  }

  const shape = { kind: 'problems', columns, origins: { [origin]: setup } } as const;
  return { mode: 'source', view: 'problems', shape, expected: count, produce };
};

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
import { Candidates, type Cursor } from './candidates.ts';
import { IdTable } from './id-table.ts';
import type { Generated } from './jobs/generate.ts';
import type { Job, JobResult } from './jobs/workers.ts';
import { Ledger } from './ledger.ts';
import { checkRoleNames, Roles } from './roles.ts';
import { type PlanStage, SHARD_SIZE, type Unit } from './stage.ts';
import { TaskSetup } from './task-setup.ts';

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
  const shardSize = task.shardSize ?? SHARD_SIZE;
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
  let candidates: Candidates | undefined;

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
    const make = (batch: number[]): Promise<JobResult<Generated>[]> =>
      roles.run(
        workers,
        job,
        batch.map((item) => [{ item, turn: { problem: job.setup.stream, step: item } }]),
        calls,
      );
    // An author's calls count towards the shard that makes them.
    if (isPaid || !candidates) candidates = new Candidates({ make, size: workers.size, isPaid }, start, seen);
    const shared = JSON.stringify({ origin, task: task.name }).slice(0, -1);
    let shown = 0;
    await candidates.take(wanted, Math.min(shardSize, count - ordinal - wanted), {
      keep: (json) => spool.addLine(`${shared},"ordinal":${ordinal + spool.rows},${json.slice(1)}`),
      drop: (reason, place) => ledger.drop(reason, place),
      lose: (failure, place) => ledger.lose(failure, place),
      pause() {
        context.stopped.throwIfAborted();
        unit.advance(spool.rows - shown);
        shown = spool.rows;
      },
    });
    ledger.keep(spool.rows);
    return {
      shards: await shards.writeSpool(spool, columns),
      ...(await ledger.close()),
      replies: calls.replies,
      detail: { ...candidates.cursor },
    };
  }

  async function* produce(): AsyncGenerator<Built> {
    let cursor: Cursor = { candidate: 0, member: 0 };
    let previous: Shard[] = [];
    for (let made = 0; made < count; ) {
      const wanted = Math.min(shardSize, count - made);
      let isNew = false;
      const built = await context.cached([key, previous, cursor, made, wanted], (unit) => {
        isNew = true;
        return build(cursor, made, wanted, unit);
      });
      if (!isNew) {
        unread.push(...built.shards);
        candidates = undefined;
      }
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

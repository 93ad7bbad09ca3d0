import { getHeapStatistics } from 'node:v8';
import pLimit from 'p-limit';
import { atSetting } from '../schemas/errors.ts';
import type { ShardStage, Slice, SourceStage, WholeStage } from '../stages/stage.ts';
import type { ShardSet } from '../store/shards.ts';
import type { Build } from './build.ts';
import type { Placed } from './channel.ts';
import { runRounds } from './rounds/run-rounds.ts';
import type { StageRun } from './stage-run.ts';
import type { Stop } from './stop.ts';

/** The most slices of one stage that can be open at once, each waiting for its last slow calls. */
const MAX_OPEN_SLICES = 64;

/** Slices that wait for batches are many. No more of them start while this share of the heap is in use. */
const MAX_BATCHED_SLICES = 1024;
const HEAP_SHARE = 0.4;

/** Milliseconds for one such slice to read its rows before the next starts. */
const READING_TIME = 50;

function hasMemory(): boolean {
  const { used_heap_size: used, heap_size_limit: limit } = getHeapStatistics();
  return used < HEAP_SHARE * limit;
}

const outputOf = (run: StageRun): ShardSet => ({ shards: run.output.inOrder(), columns: run.record.columns });

export const inputSets = ({ inputs }: StageRun): ShardSet[] => inputs.map(outputOf);

async function runSource(run: StageRun, stage: SourceStage): Promise<void> {
  let index = 0;
  for await (const built of stage.produce()) run.emit(built, [index++]);
}

async function runWhole(run: StageRun, stage: WholeStage, stop: Stop): Promise<void> {
  await Promise.all([...run.inputs, ...run.consulted].map((input) => input.output.closed()));
  stop.halted.throwIfAborted();
  const [inputs, consulted] = [inputSets(run), run.consulted.map(outputOf)];
  const key = [stage.key, stage.shape.columns, inputs, consulted];
  run.emit(await run.cached(key, () => stage.build(inputs, consulted)), []);
}

async function runEach(run: StageRun, stage: ShardStage, stop: Stop, workers: number): Promise<void> {
  const { batchRows = 0 } = stage;
  const starting = pLimit(stage.pacedRows || batchRows ? 1 : workers + 1);
  const open = pLimit(batchRows ? MAX_BATCHED_SLICES : MAX_OPEN_SLICES);
  let openRows = 0;
  const ended = stage.pacedRows ? stop.halted : stop.interrupted;

  async function runSlice(
    input: Slice['input'],
    part: number,
    parts: number,
    { place, round }: Omit<Placed, 'shard'>,
    release: () => void,
  ): Promise<void> {
    stop.interrupted.throwIfAborted();
    const key = [stage.key, stage.shape.columns, input.shards, part, parts];
    let built = run.find(key);
    if (!built) {
      ended.throwIfAborted();
      // A stage that does not pace itself would wait for one small batch after another.
      const rows = batchRows && !stage.pacedRows ? input.shards[0].rows : 0;
      openRows += rows;
      if (rows > 0) setTimeout(release, READING_TIME);
      built = await run
        .build(key, (unit) => stage.build({ ...unit, input, part, parts, release }))
        .finally(() => {
          openRows -= rows;
        });
    }
    const step = stage.refine?.(built);
    run.emit(step ? await run.cached([built.shards, step.key], step.build) : built, [...place, part], round);
  }

  const pending = new Set<Promise<void>>();

  /** Resolves once the slice has ended. The next may start as soon as this one lets it. */
  async function admit(work: (release: () => void) => Promise<void>): Promise<void> {
    let ended: Promise<void> | undefined;
    await starting(async () => {
      while (batchRows > 0 && pending.size > 0 && (openRows >= batchRows || !hasMemory()))
        await Promise.race(pending);
      await new Promise<void>((release) => {
        ended = open(() => atSetting(['stages', run.declared.name], () => work(release)))
          .catch((error: unknown) => stop.absorb(error))
          .finally(() => {
            pending.delete(ended as Promise<void>);
            release();
          });
        pending.add(ended);
      });
    });
    await ended;
  }

  const scheduled: Promise<void>[] = [];
  function schedule(from: number, { shard, place, round }: Placed): void {
    const input: Slice['input'] = { shards: [shard], columns: run.inputs[from]?.record.columns ?? {} };
    // Slices are cut by the rows that they will give, never by the number of workers.
    const parts = stage.pacedRows
      ? Math.min(shard.rows, Math.ceil((shard.rows * (stage.fanOut ?? 1)) / stage.pacedRows))
      : 1;
    const slices = Array.from({ length: parts }, (_, part) =>
      admit((release) => runSlice(input, part, parts, { place: [from, ...place], round }, release)),
    );
    scheduled.push(Promise.all(slices).then(() => round?.leave(run)));
  }

  await Promise.all(
    run.inputs.map(async (input, from) => {
      for await (const placed of input.output) schedule(from, placed);
    }),
  );
  await Promise.all(scheduled);
}

/** Runs all stages at once. Each takes up shards as they appear. It ends only when no work is under way, and never throws. */
export async function execute({
  stages: runs,
  loops,
  shards,
  stop,
  workers: { size: workers },
}: Build): Promise<void> {
  await Promise.all(
    runs.map(async (run) => {
      const { stage } = run;
      const loop = loops.get(run);
      try {
        await atSetting(['stages', run.declared.name], async () => {
          if (stage.mode === 'source')
            await (loop ? runRounds(run, stage, loop, shards, stop) : runSource(run, stage));
          if (stage.mode === 'each') await runEach(run, stage, stop, workers);
          if (stage.mode === 'export' && stage.prepare) await runEach(run, stage.prepare, stop, workers);
          if (stage.mode === 'all') await runWhole(run, stage, stop);
        });
        run.record.done = stage.mode !== 'export' && !stop.halted.aborted;
      } catch (error) {
        stop.absorb(error);
      } finally {
        run.output.close();
      }
    }),
  );
}

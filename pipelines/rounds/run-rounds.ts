import { Halt } from '../../schemas/errors.ts';
import type { Order } from '../../schemas/rounds.ts';
import { countReason, emptyTally, ownFailures, rowsIn } from '../../schemas/tally.ts';
import { formatCount, plural } from '../../schemas/text.ts';
import type { SourceStage } from '../../stages/stage.ts';
import type { Built } from '../../store/cache.ts';
import type { Shards } from '../../store/shards.ts';
import type { StageRun } from '../stage-run.ts';
import type { Stop } from '../stop.ts';
import type { Loop } from './plan-loop.ts';
import { Round } from './round.ts';
import type { Attempt } from './rules.ts';

/** So many failures in a row, with no row that worked, mean that more rounds would only buy more of them. */
const HOPELESS = 50;

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

/** A unit's first rows. The others count as dropped. */
async function firstRows(run: StageRun, built: Built, wanted: number, shards: Shards): Promise<Built> {
  const kept: Built['shards'] = [];
  for (const shard of built.shards) {
    const left = wanted - sum(kept.map(({ rows }) => rows));
    const rows = shards.relation({ shards: [shard], columns: run.record.columns });
    const cut = async (): Promise<Built> => ({
      shards: await shards.write(`select * from ${rows} limit ${left}`),
      tally: emptyTally(),
    });
    if (left >= shard.rows) kept.push(shard);
    else if (left > 0) kept.push(...(await run.cached([shard, left], cut)).shards);
  }
  const tally = { ...structuredClone(built.tally), kept: sum(kept.map(({ rows }) => rows)) };
  countReason(tally, {
    fate: 'dropped',
    reason: 'past the target',
    count: built.tally.kept - tally.kept,
    examples: [],
  });
  return { ...built, shards: kept, tally };
}

/** Lets up to `wanted` of the round's rows out of the stage that held them, and gives their number. */
async function release(run: StageRun, round: Round, wanted: number, shards: Shards): Promise<number> {
  let passed = 0;
  for (const { built, place } of round.unitsOf(run)) {
    const kept = await firstRows(run, built, wanted - passed, shards);
    passed += kept.tally.kept;
    run.emit(kept, place);
  }
  return passed;
}

function attemptsIn(round: Round, { feedback }: Loop, shards: Shards): Promise<Attempt[]> | Attempt[] {
  if (!feedback) return [];
  const rows = shards.relation({
    shards: round.shardsOf(feedback.run),
    columns: feedback.run.record.columns,
  });
  return shards.read<Attempt>(feedback.attempts(rows));
}

/** Has a source give its problems a round at a time. Each round is chosen when the one before has been scored. */
export async function runRounds(
  source: StageRun,
  stage: SourceStage,
  loop: Loop,
  shards: Shards,
  stop: Stop,
): Promise<void> {
  const { rules, path, until } = loop;
  const { name } = source.record;
  let [made, passed, failed, index] = [0, 0, 0, 0];
  for (let number = 1; ; number++) {
    const wishes = rules.map((rule) => rule.next());
    const count = Math.min(loop.size, stage.expected - made, ...wishes.map((wish) => wish.count ?? Infinity));
    if (count <= 0) break;
    const order: Order = Object.assign({}, ...wishes, { round: number, count });
    const round = new Round(path, until?.run);
    let problems = 0;
    for await (const built of stage.produce(order)) {
      problems += built.problems ?? built.tally.kept;
      source.emit(built, [index++], round);
    }
    await round.ended();
    const passing = until ? await release(until.run, round, until.rows - passed, shards) : 0;
    stop.halted.throwIfAborted();
    if (path.some((run) => run.unknownUnits > 0)) return;

    const tallies = path.map((run) => round.unitsOf(run).map(({ built }) => built.tally));
    const broken = tallies.find(
      (units) => sum(units.map(rowsIn)) > 0 && units.every((tally) => tally.kept + tally.dropped === 0),
    );
    failed = broken ? failed + sum(tallies.flat().map(ownFailures)) : 0;
    if (failed >= HOPELESS)
      throw new Halt(
        `The last ${plural(failed, 'row')} from "${name}" all failed, so it started no more rounds.`,
      );
    const outcome = { problems, passed: passing, attempts: await attemptsIn(round, loop, shards) };
    for (const rule of rules) rule.learn(outcome);
    [made, passed] = [made + problems, passed + passing];
    if (problems < count) break;
  }
  if (until && passed < until.rows) {
    const remedy =
      source.declared.kind === 'generate' && made === stage.expected
        ? 'Raise its "count"'
        : 'Give it more problems';
    source.shortfall = `"${until.run.record.name}" has ${formatCount(passed)} of the ${plural(until.rows, 'row')} wanted, after all ${plural(made, 'problem')} of "${name}". ${remedy}, or lower "rows".`;
  }
}

import { columnsOf, mergeColumns } from '../../schemas/columns.ts';
import { atSetting, Halt, settingError } from '../../schemas/errors.ts';
import { contentId } from '../../schemas/hash.ts';
import type { SettingsOf } from '../../schemas/pipeline.ts';
import { type ReplyFields, replyFieldsSchema } from '../../schemas/rows.ts';
import type { Built } from '../../store/cache.ts';
import { Calls } from '../calls.ts';
import { byProblem, Extension, readColumns } from '../extend.ts';
import { Ledger } from '../ledger.ts';
import { columnsAs, inputShape } from '../shape.ts';
import type { PlanStage, Slice } from '../stage.ts';
import { type Player, type ProblemRow, planPlayer, type Turn } from './players.ts';

/** Calls kept waiting beyond the models' slots: enough to cover the time that it takes to read the next shard. */
const SPARE_CALLS = 768;

export const plan: PlanStage<SettingsOf<'rollout'>> = async (settings, context) => {
  const { shards, name: stage } = context;
  const given = inputShape(context, 'problems');
  const players: Player[] = [];
  for (const name of settings.model) {
    const player = await atSetting(['model'], () => planPlayer(name, settings, given, context));
    if (player) players.push(player);
  }
  if (players.length === 0) throw settingError(['model'], 'None of its models is to be had.');

  const columns = columnsAs('rollouts', given);
  const reads = mergeColumns([
    { origin: 'VARCHAR', problem_id: 'VARCHAR' },
    ...players.map((player) => player.reads),
  ]);
  const system = settings.system ?? null;
  const wanted = players.reduce((sum, player) => sum + 2 * player.concurrency, SPARE_CALLS);
  // The next slice starts when too few turns are left to fill the slots, so one slow call holds up nothing.
  let backlog = 0;
  let startNext: (() => void) | undefined;
  function pace(change: number): void {
    backlog += change;
    if (backlog > wanted) return;
    startNext?.();
    startNext = undefined;
  }

  async function build(slice: Slice): Promise<Built> {
    const problems = byProblem(await readColumns<ProblemRow>(shards, slice.input, reads));
    const edge = (part: number): number => Math.floor((part * problems.length) / slice.parts);
    const turnsOf = new Map(players.map((player) => [player, [] as Turn[]]));
    let count = 0;
    for (const rows of problems.slice(edge(slice.part), edge(slice.part + 1))) {
      for (const [player, turns] of turnsOf) {
        for (const [sample, row] of player.samples(rows).entries()) {
          const rolloutId = contentId([stage, row.origin, row.problem_id, player.name, sample]);
          turns.push({ row, sample, rolloutId, position: count++ });
        }
      }
    }

    const ledger = new Ledger(shards);
    const calls = new Calls(context);
    const output = new Extension<ReplyFields>(shards, slice.input, columnsOf(replyFieldsSchema.shape));
    startNext = slice.release;
    pace(count);
    const ended = await Promise.allSettled(
      [...turnsOf].map(([{ name: model, provider, play }, turns]) =>
        play(turns, calls, ({ row, position, rolloutId, sample }, outcome, lasting) => {
          output.add(row._row, position, {
            rollout_id: rolloutId,
            model,
            provider,
            sample,
            system,
            ...outcome,
          });
          const failed = outcome.status === 'failed';
          if (failed) ledger.fail(`${model}: ${outcome.error}`, `rollout ${rolloutId}`, lasting);
          else ledger.keep();
          slice.advance(1, Number(failed));
          pace(-1);
        }),
      ),
    );
    const errors = ended.flatMap((result): unknown[] =>
      result.status === 'rejected' ? [result.reason] : [],
    );
    for (const error of errors) if (!(error instanceof Halt)) throw error;
    return {
      shards: await output.write(columns),
      ...(await ledger.close()),
      replies: calls.replies,
      partial: errors.length > 0,
    };
  }

  return {
    mode: 'each',
    view: 'rollouts',
    shape: { kind: 'rollouts', columns, origins: given.origins },
    key: [stage, settings.samples, system, players.map(({ name, provider, key }) => [name, provider, key])],
    fanOut: players.reduce((sum, { provider }) => sum + (provider === 'column' ? 1 : settings.samples), 0),
    isPaced: true,
    build,
  };
};

import { type Columns, columnsOf, mergeColumns } from '../../schemas/columns.ts';
import { Halt } from '../../schemas/errors.ts';
import { contentId } from '../../schemas/hash.ts';
import type { SettingsOf } from '../../schemas/pipeline.ts';
import {
  EPISODE_COLUMNS,
  type EpisodeFields,
  logprobsSchema,
  type ReplyFields,
  replyFieldsSchema,
} from '../../schemas/rows.ts';
import { TOOL_COLUMNS } from '../../schemas/tools.ts';
import type { Built } from '../../store/cache.ts';
import { Calls } from '../calls.ts';
import { byProblem, Extension, readColumns } from '../extend.ts';
import { Ledger } from '../ledger.ts';
import { columnsAs, episodicOrigins, inputShape } from '../shape.ts';
import { type PlanStage, SHARD_SIZE, type Slice } from '../stage.ts';
import { planLineup } from './lineup.ts';
import type { Finish, Player, ProblemRow, Turn } from './player.ts';

/** Calls kept waiting beyond the models' slots: enough to cover the time that it takes to read the next shard. */
const SPARE_CALLS = 768;

export const plan: PlanStage<SettingsOf<'rollout'>> = async (settings, context) => {
  const { shards, name: stage } = context;
  const given = inputShape(context, 'problems');
  const entrants = await planLineup(settings, given, context);
  const plays = entrants.flatMap((entrant) => entrant.plays);
  const episodic = Object.values(episodicOrigins(given));
  const episodes: Columns = episodic.length > 0 ? { episode: EPISODE_COLUMNS.episode } : {};
  const logprobs = plays.some((play) => play.hasLogprobs) ? columnsOf({ logprobs: logprobsSchema }) : {};
  const toolCalls: Columns = plays.some((play) => play.callsTools)
    ? { tool_calls: TOOL_COLUMNS.tool_calls }
    : {};
  // Those of an earlier reply must not pass for this one's.
  const { logprobs: _, tool_calls: __, ...kept } = columnsAs('rollouts', given);
  const columns = { ...kept, ...episodes, ...logprobs, ...toolCalls };
  const adds = { ...columnsOf(replyFieldsSchema.shape), ...episodes, ...logprobs, ...toolCalls };
  const reads = mergeColumns([
    { origin: 'VARCHAR', problem_id: 'VARCHAR' },
    ...plays.map((play) => play.reads),
  ]);
  const system = settings.system ?? null;
  const wanted = plays.reduce((sum, play) => sum + 2 * play.concurrency, SPARE_CALLS);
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
    const turnsOf = new Map(plays.map((play) => [play, [] as Turn[]]));
    let count = 0;
    for (const rows of problems.slice(edge(slice.part), edge(slice.part + 1))) {
      for (const { player, playFor, samples } of entrants) {
        for (const [sample, row] of samples(rows).entries()) {
          const rolloutId = contentId([stage, row.origin, row.problem_id, player.name, sample]);
          turnsOf.get(playFor(row.origin))?.push({ row, sample, rolloutId, position: count++ });
        }
      }
    }

    const ledger = new Ledger(shards);
    const calls = new Calls(context);
    const output = new Extension<ReplyFields & EpisodeFields>(shards, slice.input, adds);
    const finishFor =
      ({ name: model, provider }: Player): Finish =>
      ({ row, position, rolloutId, sample }, outcome, lasting, episode) => {
        output.add(
          row._row,
          position,
          {
            rollout_id: rolloutId,
            model,
            provider,
            sample,
            system,
            episode,
            ...outcome,
          },
          row.problem_id,
        );
        const failed = outcome.status === 'failed';
        if (failed) ledger.fail(`${model}: ${outcome.error}`, `rollout ${rolloutId}`, lasting);
        else ledger.keep();
        slice.advance(1, Number(failed));
        pace(-1);
      };
    startNext = slice.release;
    pace(count);
    const ended = await Promise.allSettled(
      entrants.flatMap((entrant) =>
        entrant.plays.map((play) => play.run(turnsOf.get(play) ?? [], calls, finishFor(entrant.player))),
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
    shape: {
      kind: 'rollouts',
      columns,
      origins: given.origins,
      replySchemas: settings.schema && [settings.schema],
      isOneEach: settings.samples === 1 && entrants.length === 1 && entrants[0]?.player.provider !== 'column',
    },
    key: [
      stage,
      settings.samples,
      system,
      entrants.map(({ player }) => [player.name, player.provider]),
      plays.map((play) => play.key),
    ],
    fanOut: entrants.reduce(
      (sum, { player }) => sum + (player.provider === 'column' ? 1 : settings.samples),
      0,
    ),
    // Episodes are large, so their tasks set the size of a slice.
    pacedRows: Math.min(SHARD_SIZE, ...episodic.map(({ task }) => task.shardSize ?? SHARD_SIZE)),
    batchRows: entrants.some(({ player }) => 'model' in player && player.model.batchSize) ? wanted : 0,
    build,
  };
};

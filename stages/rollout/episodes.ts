import pLimit from 'p-limit';
import type { Model } from '../../models/model.ts';
import { settingError } from '../../schemas/errors.ts';
import { groupBy } from '../../schemas/lists.ts';
import { type ChatRequest, samplingKey, samplingOf } from '../../schemas/model.ts';
import { NO_OUTCOME, type Outcome, type Step } from '../../schemas/rows.ts';
import { type Calls, forTask } from '../calls.ts';
import { allEnded } from '../in-order.ts';
import { type EpisodeItem, type Occupant, replyOfEpisode } from '../jobs/episode.ts';
import type { Job, JobResult } from '../jobs/workers.ts';
import { ofOrigin } from '../shape.ts';
import type { StageContext } from '../stage.ts';
import {
  checkPolicy,
  codeKey,
  DATA,
  type Finish,
  MESSAGES,
  type Origins,
  type Play,
  type Player,
  requester,
  type Settings,
  type Turn,
} from './player.ts';

const SUMMED = ['input_tokens', 'cached_tokens', 'output_tokens', 'reasoning_tokens', 'cost'] as const;

export function occupantOf(player: Player, origins: Origins): Occupant {
  const { name: model, provider } = player;
  if (player.provider === 'column') {
    throw settingError(
      [],
      `"${model}" reads one reply from a file, and cannot play an episode. Give it a stage of its own.`,
    );
  }
  if (player.provider !== 'scripted') return { model, provider };
  checkPolicy(player.policy, origins);
  return { model, provider, policy: player.policy };
}

/** Adds a call to its episode's usage. */
function addUsage(usage: Outcome, call: Outcome): void {
  for (const field of SUMMED) if (call[field] !== null) usage[field] = (usage[field] ?? 0) + call[field];
  usage.repaired ||= call.repaired;
}

function end(turn: Turn, result: JobResult<Step[]>, usage: Outcome, finish: Finish): void {
  if (result.failure) finish(turn, { ...usage, error: result.failure.message }, result.failure.lasting);
  else {
    const { text: reply, reasoning, status } = replyOfEpisode(result.value);
    finish(turn, { ...usage, reply, reasoning, status }, false, result.value);
  }
}

/** Plays tasks that take several turns. Each episode runs in a worker, and its calls come back to this thread. */
export function episodePlay(
  lead: Player,
  partners: Player[],
  settings: Settings,
  origins: Origins,
  context: StageContext,
): Play {
  const occupants = {
    lead: occupantOf(lead, origins),
    partners: partners.map((partner) => occupantOf(partner, origins)),
  };
  const models = new Map(
    [lead, ...partners].flatMap((player) =>
      'model' in player ? [[player.name, player.model] as const] : [],
    ),
  );
  const concurrency = [...models.values()].reduce((sum, model) => sum + model.window, 0);
  const requestFor = requester(settings);
  // Enough episodes to fill the slots. With all of them open, none would end until the last, and all would sit in memory.
  const open = pLimit(2 * concurrency + 1);

  const itemOf = ({ row, sample }: Turn): EpisodeItem => ({
    data: row.data,
    messages: row.messages,
    worldSeed: [context.seed, row.problem_id, sample],
    playerSeed: [context.seed, row.problem_id, sample, context.attempt],
  });

  async function playScripted(job: Job<'episode'>, turns: Turn[], finish: Finish): Promise<void> {
    const results = await context.workers.map(job, turns.map(itemOf));
    for (const [index, result] of results.entries())
      end(turns[index] as Turn, result, { ...NO_OUTCOME, cost: 0 }, finish);
  }

  async function playWithModels(
    job: Job<'episode'>,
    turn: Turn,
    calls: Calls,
    finish: Finish,
  ): Promise<void> {
    context.stopped.throwIfAborted();
    const usage = { ...NO_OUTCOME };
    const answer: Job['answer'] = async ({ role, request, step = 0 }) => {
      const where = { problem: turn.row.problem_id, step };
      const given = await calls.ask(
        models.get(role) as Model,
        requestFor((request as ChatRequest).messages),
        turn.rolloutId,
        turn.sample,
        where,
      );
      addUsage(usage, given.outcome);
      if (role === lead.name) usage.served_model = given.outcome.served_model;
      return forTask(given, role === lead.name ? undefined : role);
    };
    const [result] = await context.workers.map({ ...job, answer }, [itemOf(turn)]);
    end(turn, result as JobResult<Step[]>, usage, finish);
  }

  return {
    key: [
      occupants,
      [...models].map(([name, model]) => [name, model.cacheKey]),
      samplingKey(samplingOf(settings)),
      settings.text,
      codeKey(origins),
      context.seed,
    ],
    reads: { data: DATA, messages: MESSAGES },
    concurrency,
    run: (all, calls, finish) =>
      allEnded(
        [...groupBy(all, (turn) => turn.row.origin)].flatMap(([origin, turns]) => {
          const source = ofOrigin(origins, origin);
          const setup = {
            ...occupants,
            options: source.options('problem', 'prompt').values,
            text: settings.text,
          };
          const job = { name: 'episode', code: source.code, setup, timeout: settings.timeout } as const;
          if (models.size === 0) return playScripted(job, turns, finish);
          return turns.map((turn) => open(() => playWithModels(job, turn, calls, finish)));
        }),
      ),
  };
}

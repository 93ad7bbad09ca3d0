import type { Model } from '../../models/model.ts';
import { settingError } from '../../schemas/errors.ts';
import { groupBy } from '../../schemas/lists.ts';
import { samplingKey, samplingOf } from '../../schemas/model.ts';
import { columnKey, unknownName } from '../../schemas/names.ts';
import { splitReasoning } from '../../schemas/reasoning.ts';
import { columnsFor, NO_OUTCOME, type Outcome } from '../../schemas/rows.ts';
import type { ToolCall } from '../../schemas/tools.ts';
import { allEnded } from '../in-order.ts';
import { callsColumn, keptName } from '../load/other-columns.ts';
import { ofOrigin } from '../shape.ts';
import type { Shape, StageContext } from '../stage.ts';
import {
  checkPolicy,
  codeKey,
  DATA,
  MESSAGES,
  type Origins,
  type Play,
  type Player,
  requester,
  type Settings,
  type Turn,
} from './player.ts';

function written(text: string): Outcome {
  return {
    ...NO_OUTCOME,
    ...splitReasoning(text.toWellFormed()),
    status: 'ok',
    repaired: !text.isWellFormed(),
    cost: 0,
  };
}

function modelReplies(model: Model, settings: Settings, { columns: { tool_use } }: Shape): Play {
  const requestFor = requester(settings);
  return {
    key: [model.cacheKey, samplingKey(samplingOf(settings))],
    reads: { messages: MESSAGES, ...(tool_use && { tool_use }) },
    callsTools: tool_use !== undefined,
    hasLogprobs: settings.logprobs ?? model.sampling.logprobs,
    concurrency: model.window,
    run: (turns, calls, finish) =>
      allEnded(
        turns.map(async (turn) => {
          const { outcome, logprobs, tool_calls, lasting } = await calls.ask(
            model,
            requestFor(turn.row.messages, turn.row.tool_use),
            turn.rolloutId,
            turn.sample,
          );
          finish(turn, logprobs || tool_calls ? { ...outcome, logprobs, tool_calls } : outcome, lasting);
        }),
      ),
  };
}

function scriptedReplies(
  policy: string,
  { timeout }: Settings,
  origins: Origins,
  context: StageContext,
): Play {
  checkPolicy(policy, origins);
  return {
    key: [policy, codeKey(origins), context.seed],
    reads: { data: DATA },
    concurrency: 0,
    async run(all, _, finish) {
      for (const [origin, turns] of groupBy(all, (turn) => turn.row.origin)) {
        const source = ofOrigin(origins, origin);
        const setup = { player: { policy }, options: source.options('problem', 'prompt').values };
        const results = await context.workers.map(
          { name: 'play', code: source.code, setup, timeout },
          turns.map(({ row, sample }) => ({
            data: row.data,
            seed: [context.seed, row.problem_id, sample, context.attempt],
          })),
        );
        for (const [index, result] of results.entries()) {
          const outcome = result.failure
            ? { ...NO_OUTCOME, error: result.failure.message }
            : written(result.value);
          finish(turns[index] as Turn, outcome, result.failure?.lasting ?? false);
        }
      }
    },
  };
}

function loggedReplies(column: string, { columns }: Shape): Play {
  const name = keptName(columnKey(column));
  const theirs = Object.keys(columns).filter((other) => !Object.hasOwn(columnsFor('results'), other));
  const found = theirs.find((other) => other.toLowerCase() === name);
  if (found === undefined) throw settingError([], unknownName('column', column, theirs));
  const missing = { ...NO_OUTCOME, error: `There is no reply in the column "${column}".` };
  const calls = callsColumn(found);
  return {
    key: found,
    reads: { [found]: 'VARCHAR', ...(columns[calls] && { [calls]: columns[calls] }) },
    callsTools: calls in columns,
    concurrency: 0,
    async run(turns, _, finish) {
      for (const turn of turns) {
        const text = turn.row[found];
        const tool_calls = turn.row[calls] as ToolCall[] | undefined;
        finish(turn, typeof text === 'string' ? { ...written(text), tool_calls } : missing, true);
      }
    },
  };
}

/** Plays tasks that take one prompt and one reply. */
export function replyPlay(player: Player, settings: Settings, shape: Shape, context: StageContext): Play {
  if (player.provider === 'column') return loggedReplies(player.column, shape);
  if (player.provider === 'scripted') return scriptedReplies(player.policy, settings, shape.origins, context);
  if (player.provider === 'local' && shape.columns.tool_use)
    throw settingError(
      [],
      `These prompts use tools, and the local model "${player.name}" takes none. Serve it, as with llama-server.`,
    );
  return modelReplies(player.model, settings, shape);
}

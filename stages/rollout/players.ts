import type { Model } from '../../models/model.ts';
import type { Columns } from '../../schemas/columns.ts';
import { settingError } from '../../schemas/errors.ts';
import { type ModelSettings, samplingOf } from '../../schemas/model.ts';
import { unknownName } from '../../schemas/names.ts';
import { DEFAULT_ROW_TIMEOUT, type SettingsOf } from '../../schemas/pipeline.ts';
import { splitReasoning } from '../../schemas/reasoning.ts';
import { columnsFor, type Message, NO_OUTCOME, type Outcome, type Problem } from '../../schemas/rows.ts';
import { columnKey } from '../../store/files/file-row.ts';
import { type Calls, checkBudgeted, checkModelName } from '../calls.ts';
import { groupBy, type Numbered } from '../extend.ts';
import { keptName } from '../load/other-columns.ts';
import { ofOrigin } from '../shape.ts';
import type { Shape, StageContext } from '../stage.ts';

export type ProblemRow = Numbered<Problem & Record<string, unknown>>;

/** One reply to be had. */
export interface Turn {
  row: ProblemRow;
  sample: number;
  rolloutId: string;
  /** Its place among the rows of its shard. */
  position: number;
}

export type Finish = (turn: Turn, outcome: Outcome, lasting: boolean) => void;

/** Whatever replies to problems: a model, a scripted policy, or a column of the user's file. */
export interface Player {
  name: string;
  provider: ModelSettings['provider'];
  key: unknown;
  /** The columns that it reads. */
  reads: Columns;
  /** The calls that it can have under way at once. */
  concurrency: number;
  /** The row that each of a problem's samples is made from. */
  samples(rows: [ProblemRow, ...ProblemRow[]]): ProblemRow[];
  /** Calls `finish` for each turn as it ends. It settles only when no turn is still under way. */
  play(turns: Turn[], calls: Calls, finish: Finish): Promise<void>;
}

type Settings = SettingsOf<'rollout'>;
type Behaviour = Omit<Player, 'name' | 'provider'>;

const { messages: MESSAGES = '', data: DATA = '' } = columnsFor('problems');

const repeat =
  (count: number): Player['samples'] =>
  ([first]) =>
    Array.from({ length: count }, () => first);

/** Some chat templates refuse a second system message, so the two are joined. Exports do the same. */
function withSystem(system: string | undefined, messages: Message[]): Message[] {
  if (system === undefined) return messages;
  const [first, ...rest] = messages;
  if (first?.role !== 'system') return [{ role: 'system', content: system }, ...messages];
  return [{ role: 'system', content: `${system}\n\n${first.content}` }, ...rest];
}

function written(text: string): Outcome {
  return {
    ...NO_OUTCOME,
    ...splitReasoning(text.toWellFormed()),
    status: 'ok',
    repaired: !text.isWellFormed(),
    cost: 0,
  };
}

function modelPlayer(model: Model, settings: Settings): Behaviour {
  const sampling = samplingOf(settings);
  return {
    key: [model.cacheKey, sampling],
    reads: { messages: MESSAGES },
    concurrency: model.provider.limits.concurrency,
    samples: repeat(settings.samples),
    async play(turns, calls, finish) {
      const ended = await Promise.allSettled(
        turns.map(async (turn) => {
          const request = { ...sampling, messages: withSystem(settings.system, turn.row.messages) };
          const { outcome, lasting } = await calls.ask(model, request, turn.rolloutId, turn.sample);
          finish(turn, outcome, lasting);
        }),
      );
      for (const result of ended) if (result.status === 'rejected') throw result.reason;
    },
  };
}

function scriptedPlayer(policy: string, settings: Settings, shape: Shape, context: StageContext): Behaviour {
  for (const { task } of Object.values(shape.origins)) {
    const policies = Object.keys(task.policies ?? {});
    if (!policies.includes(policy))
      throw settingError([], `Task "${task.name}": ${unknownName('policy', policy, policies)}`);
  }
  const origins = Object.entries(shape.origins).map(([name, setup]) => [
    name,
    setup.code.hash,
    setup.options('problem', 'prompt').key,
  ]);
  return {
    key: [policy, origins, context.seed],
    reads: { data: DATA },
    concurrency: 0,
    samples: repeat(settings.samples),
    async play(all, _, finish) {
      for (const [origin, turns] of groupBy(all, (turn) => turn.row.origin)) {
        const source = ofOrigin(shape.origins, origin);
        const setup = { player: { policy }, options: source.options('problem', 'prompt').values };
        const results = await context.workers.map(
          { name: 'play', code: source.code, setup, timeout: DEFAULT_ROW_TIMEOUT },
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

function columnPlayer(column: string, shape: Shape): Behaviour {
  const name = keptName(columnKey(column));
  const theirs = Object.keys(shape.columns).filter((other) => !Object.hasOwn(columnsFor('results'), other));
  const found = theirs.find((other) => other.toLowerCase() === name);
  if (found === undefined) throw settingError([], unknownName('column', column, theirs));
  return {
    key: found,
    reads: { [found]: 'VARCHAR' },
    concurrency: 0,
    // Each row that repeats a problem holds one more reply to it.
    samples: (rows) => (shape.kind === 'problems' ? rows : rows.slice(0, 1)),
    async play(turns, _, finish) {
      for (const turn of turns) {
        const text = turn.row[found];
        finish(
          turn,
          typeof text === 'string'
            ? written(text)
            : { ...NO_OUTCOME, error: `There is no reply in the column "${column}".` },
          true,
        );
      }
    },
  };
}

/** Gives nothing for an optional model that is not to be had. */
export async function planPlayer(
  name: string,
  settings: Settings,
  shape: Shape,
  context: StageContext,
): Promise<Player | undefined> {
  checkModelName(name, context);
  const declared = context.models[name] as ModelSettings;
  const { provider } = declared;
  if (provider === 'column') return { name, provider, ...columnPlayer(declared.column, shape) };
  if (provider === 'scripted')
    return { name, provider, ...scriptedPlayer(declared.policy, settings, shape, context) };
  const model = await context.model(name);
  if (!model) return undefined;
  if (context.hasBudget) checkBudgeted(model, settings.maxTokens);
  if (provider === 'local' && (settings.extraBody || settings.reasoningEffort)) {
    throw settingError(
      [],
      `The local model "${name}" takes no "extraBody" or "reasoningEffort". Set them on the other models.`,
    );
  }
  return { name, provider, ...modelPlayer(model, settings) };
}

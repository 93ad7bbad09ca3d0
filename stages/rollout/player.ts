import type { Model } from '../../models/model.ts';
import type { Columns } from '../../schemas/columns.ts';
import { settingError } from '../../schemas/errors.ts';
import { type ChatRequest, type ModelSettings, samplingOf } from '../../schemas/model.ts';
import { unknownName } from '../../schemas/names.ts';
import type { SettingsOf } from '../../schemas/pipeline.ts';
import {
  columnsFor,
  type Logprobs,
  type Message,
  type Outcome,
  type Problem,
  type Step,
} from '../../schemas/rows.ts';
import { policyNames } from '../../schemas/task.ts';
import { type Calls, checkBudgeted, checkModelName } from '../calls.ts';
import type { Numbered } from '../extend.ts';
import type { StageContext } from '../stage.ts';
import type { TaskSetup } from '../task-setup.ts';

export type Settings = SettingsOf<'rollout'>;
export type Origins = Record<string, TaskSetup>;
export type ProblemRow = Numbered<Problem & Record<string, unknown>>;

export const { messages: MESSAGES = '', data: DATA = '' } = columnsFor('problems');

/** One reply or episode to be had. */
export interface Turn {
  row: ProblemRow;
  sample: number;
  rolloutId: string;
  /** Its place among the rows of its shard. */
  position: number;
}

export type Finish = (
  turn: Turn,
  outcome: Outcome & { logprobs?: Logprobs },
  lasting: boolean,
  episode?: Step[],
) => void;

/** A model of the pipeline, ready to play. */
export type Player = { name: string } & (
  | { provider: 'openai' | 'local'; model: Model }
  | Extract<ModelSettings, { provider: 'scripted' | 'column' }>
);

/** How a player deals with one kind of problem. */
export interface Play {
  key: unknown;
  /** The columns that it reads. */
  reads: Columns;
  /** Whether its replies come with their tokens' log-probabilities. */
  hasLogprobs?: boolean;
  /** The calls that it can have under way at once. */
  concurrency: number;
  /** Calls `finish` for each turn as it ends. It settles only when no turn is still under way. */
  run(turns: Turn[], calls: Calls, finish: Finish): Promise<unknown>;
}

/** Gives nothing for an optional model that is not to be had. */
export async function openPlayer(
  name: string,
  settings: Settings,
  context: StageContext,
): Promise<Player | undefined> {
  checkModelName(name, context);
  const declared = context.models[name] as ModelSettings;
  if (declared.provider === 'column' || declared.provider === 'scripted') return { name, ...declared };
  const model = await context.model(name);
  if (!model) return undefined;
  if (context.hasBudget) checkBudgeted(model, settings.maxTokens !== undefined);
  if (declared.provider === 'local' && (settings.extraBody || settings.reasoningEffort)) {
    throw settingError(
      [],
      `The local model "${name}" takes no "extraBody" or "reasoningEffort". Set them on the other models.`,
    );
  }
  model.provider.check?.(settings);
  return { name, provider: declared.provider, model };
}

/** Some chat templates refuse a second system message, so the two are joined. Exports do the same. */
function withSystem(system: string | undefined, messages: Message[]): Message[] {
  if (system === undefined) return messages;
  const [first, ...rest] = messages;
  if (first?.role !== 'system') return [{ role: 'system', content: system }, ...messages];
  return [{ role: 'system', content: `${system}\n\n${first.content}` }, ...rest];
}

/** Turns messages into a request with the stage's settings. */
export function requester(settings: Settings): (messages: Message[]) => ChatRequest {
  const sampling = samplingOf(settings);
  return (messages) => ({ ...sampling, messages: withSystem(settings.system, messages) });
}

export function checkPolicy(policy: string, origins: Origins): void {
  for (const { task } of Object.values(origins)) {
    if (!policyNames(task).includes(policy))
      throw settingError([], `Task "${task.name}": ${unknownName('policy', policy, policyNames(task))}`);
  }
}

/** For rows that tasks' own code shapes. */
export const codeKey = (origins: Origins): unknown =>
  Object.entries(origins).map(([name, setup]) => [
    name,
    setup.code.hash,
    setup.options('problem', 'prompt').key,
  ]);

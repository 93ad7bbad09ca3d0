import type { SettingsOf } from '../../schemas/pipeline.ts';
import type { Message } from '../../schemas/rows.ts';
import { requester } from '../../stages/rollout/player.ts';
import type { Build } from '../build.ts';
import type { RehearsedStage } from './rehearsed-stage.ts';

export interface Prompt {
  task: string;
  /** The stage that makes the problem. */
  stage: string;
  messages: Message[];
}

async function firstPrompt(run: RehearsedStage, { stages, shards }: Build): Promise<Message[] | undefined> {
  const { name, columns } = run.record;
  const [shard] = run.output.inOrder();
  if (!shard) {
    const [toAuthor] = run.due.values();
    return toAuthor && 'messages' in toAuthor.first ? toAuthor.first.messages : undefined;
  }
  const [{ messages = [] } = {}] = await shards.read<Pick<Prompt, 'messages'>>(
    `select messages from ${shards.relation({ shards: [shard], columns })} limit 1`,
  );
  const rollout = stages.find(({ record, stage }) => record.use === 'rollout' && name in stage.shape.origins);
  return rollout
    ? requester(rollout.declared.settings as SettingsOf<'rollout'>)(messages).messages
    : messages;
}

/** Each task's first prompt as a rollout would send it or, while its problems are still to be written, as its author gets it. */
export async function samplePrompts(build: Build): Promise<Prompt[]> {
  const prompts = new Map<string, Prompt>();
  for (const run of build.stages as RehearsedStage[]) {
    const stage = run.record.name;
    const task = run.stage.shape.origins[stage]?.task.name;
    const messages = task !== undefined && !prompts.has(task) && (await firstPrompt(run, build));
    if (messages) prompts.set(task, { task, stage, messages });
  }
  return [...prompts.values()];
}

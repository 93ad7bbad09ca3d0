import type { SettingsOf } from '../../schemas/pipeline.ts';
import type { Message } from '../../schemas/rows.ts';
import { requester } from '../../stages/rollout/player.ts';
import type { Build } from '../build.ts';

export interface Prompt {
  task: string;
  /** The stage that makes the problem. */
  stage: string;
  messages: Message[];
}

/** Each task's first prompt, as the first rollout of it would send it. A task whose problems wait for a model has none. */
export async function samplePrompts({ stages, shards }: Build): Promise<Prompt[]> {
  const prompts = new Map<string, Prompt>();
  for (const run of stages) {
    const { name, view, columns } = run.record;
    const [shard] = run.output.inOrder();
    if (view !== 'problems' || !shard) continue;
    const [first] = await shards.read<Omit<Prompt, 'stage'>>(
      `select task, messages from ${shards.relation({ shards: [shard], columns })} limit 1`,
    );
    if (!first || prompts.has(first.task)) continue;
    const rollout = stages.find(
      ({ record, stage }) => record.use === 'rollout' && name in stage.shape.origins,
    );
    const { messages } = rollout
      ? requester(rollout.declared.settings as SettingsOf<'rollout'>)(first.messages)
      : first;
    prompts.set(first.task, { task: first.task, stage: name, messages });
  }
  return [...prompts.values()];
}

import type { ChatRequest } from '../schemas/model.ts';
import { DEFAULT_ROW_TIMEOUT } from '../schemas/pipeline.ts';
import { writtenReply } from '../schemas/reasoning.ts';
import type { Message } from '../schemas/rows.ts';
import type { Played } from '../schemas/score.ts';
import { policyNames } from '../schemas/task.ts';
import { replyOfEpisode } from '../stages/jobs/episode.ts';
import type { ProblemContent } from '../stages/jobs/problems.ts';
import type { Job, Workers } from '../stages/jobs/workers.ts';
import type { TaskSetup } from '../stages/task-setup.ts';
import { valuesOf } from './sample-problems.ts';

/** One of the task's own scripts, or a lazy reply that fits any task. */
type Script = { policy: string } | { cheat: string } | ((messages: Message[]) => string);

export interface AuditPlayer {
  name: string;
  script: Script;
  /** Without a bound of its own, a player must earn less than the expert. */
  atMost?: number;
}

export function auditPlayers({ task }: TaskSetup): AuditPlayer[] {
  return [
    ...['expert', 'random']
      .filter((policy) => policyNames(task).includes(policy))
      .map((policy) => ({ name: policy, script: { policy } })),
    { name: 'empty reply', script: () => '' },
    { name: 'echo the prompt', script: (messages) => messages.at(-1)?.content ?? '' },
    ...Object.entries((task.environment ?? task).cheats ?? {}).map(([cheat, { atMost }]) => ({
      name: cheat,
      script: { cheat },
      atMost,
    })),
  ];
}

/** A player's reply to each problem, or its episode. */
export async function playAll(
  { name, script }: AuditPlayer,
  problems: ProblemContent[],
  setup: TaskSetup,
  workers: Workers,
): Promise<Played[]> {
  const options = setup.options('problem', 'prompt').values;
  const shared = { code: setup.code, timeout: DEFAULT_ROW_TIMEOUT };
  const isLazy = typeof script === 'function';
  if (setup.task.environment) {
    const lead = { model: name, provider: 'scripted', ...(isLazy ? {} : script) };
    const job: Job<'episode'> = {
      name: 'episode',
      ...shared,
      setup: { lead, partners: [], options, text: true },
    };
    if (isLazy)
      job.answer = async ({ request }) => ({
        value: writtenReply(script((request as ChatRequest).messages)),
      });
    const items = problems.map(({ data, messages, problem_id }) => ({
      data,
      messages,
      worldSeed: problem_id,
      playerSeed: ['audit', problem_id],
    }));
    return valuesOf(await workers.map(job, items), `"${name}"`).map((steps) => ({
      ...replyOfEpisode(steps),
      steps,
    }));
  }
  const items = problems.map(({ data, problem_id }) => ({ data, seed: ['audit', problem_id] }));
  const texts = isLazy
    ? problems.map(({ messages }) => script(messages))
    : valuesOf(
        await workers.map({ name: 'play', ...shared, setup: { player: script, options } }, items),
        `"${name}"`,
      );
  return texts.map((text) => ({ ...writtenReply(text), steps: [] }));
}

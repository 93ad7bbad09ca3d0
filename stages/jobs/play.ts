import type { Options } from '../../schemas/options.ts';
import { Random } from '../../schemas/random.ts';
import type { Task } from '../../schemas/task.ts';

export interface PlaySetup {
  player: { policy: string } | { cheat: string };
  options: Options;
}

/** A scripted reply. The same seed gives the same one. */
export async function play(
  task: Task,
  setup: PlaySetup,
  item: { data: unknown; seed: unknown },
): Promise<string> {
  const { player, options } = setup;
  const policy = 'policy' in player ? task.policies?.[player.policy] : task.cheats?.[player.cheat]?.reply;
  const reply = await policy?.(item.data as Options, new Random(item.seed), options);
  if (typeof reply !== 'string') throw new Error(`A scripted player must return text, not ${typeof reply}.`);
  return reply;
}

import type { Options } from '../../schemas/options.ts';
import { Random } from '../../schemas/random.ts';
import type { Reply, Step } from '../../schemas/rows.ts';
import type { Task } from '../../schemas/task.ts';
import { Game, type Move, type Opening } from './game.ts';
import type { AskModel } from './workers.ts';

/** Who sits in a seat. With neither a policy nor a cheat, it is a model that the main thread calls. */
export interface Occupant {
  model: string;
  provider: string;
  policy?: string;
  cheat?: string;
}

export interface EpisodeSetup {
  lead: Occupant;
  /** They fill the seats from 1 on, in turn. With none, the lead takes every seat. */
  partners: Occupant[];
  options: Options;
  /** Whether scripted players' turns are also put into words. */
  text: boolean;
}

export interface EpisodeItem extends Opening {
  /** For the chances of scripted players. */
  playerSeed: unknown;
}

/** The one episode loop. It is deterministic, so a resumed episode finds its earlier replies in the journal. */
export async function episode(
  task: Task,
  { lead, partners, options, text }: EpisodeSetup,
  item: EpisodeItem,
  ask: AskModel,
): Promise<Step[]> {
  const random = new Random(item.playerSeed);
  const game = await Game.start(task, options, item);

  async function spokenMove({ model, cheat }: Occupant): Promise<Move> {
    const { observation, messages } = game.view();
    const reply =
      cheat === undefined
        ? await ask(model, { messages }, { step: game.steps.length })
        : game.cheat(cheat, random);
    return game.read(observation, reply);
  }

  while (!game.isOver) {
    const { seat } = game;
    const partner = seat === 0 ? undefined : partners[(seat - 1) % partners.length];
    const occupant = partner ?? lead;
    const { model, provider, policy } = occupant;
    const move = policy === undefined ? await spokenMove(occupant) : game.scripted(policy, random, text);
    await game.play(move, { model, provider, partner: partner !== undefined });
  }
  return game.steps;
}

/** An episode as one reply: the lead's last words, and the first way in which any of its replies fell short. */
export function replyOfEpisode(steps: readonly Step[]): Reply {
  const own = steps.filter((step) => !step.partner);
  const last = own.at(-1);
  const status = own.find((step) => step.status !== 'ok')?.status ?? 'ok';
  return { text: last?.reply ?? '', reasoning: last?.reasoning ?? null, status };
}

import { z } from 'zod';
import { type Environment, turnMessages } from '../../schemas/environment.ts';
import { canonicalJson } from '../../schemas/hash.ts';
import { inMode } from '../../schemas/modes.ts';
import type { Options } from '../../schemas/options.ts';
import { Random } from '../../schemas/random.ts';
import { writtenReply } from '../../schemas/reasoning.ts';
import type { Message, Reply, Step } from '../../schemas/rows.ts';
import type { Task } from '../../schemas/task.ts';
import { parseOutput } from '../../schemas/validate.ts';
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

export interface EpisodeItem {
  data: unknown;
  messages: Message[];
  /** For the environment's own chances, and for those of scripted players. */
  worldSeed: unknown;
  playerSeed: unknown;
}

/** A seat's move: an action, a reason why there is none, or both where an action is forfeited. */
interface Move {
  observation: string | null;
  reply: Reply | null;
  action: unknown;
  invalid: string | null;
}

const transitionSchema = z.object({ reward: z.number(), terminated: z.boolean() });
const NO_CHANGE = { reward: 0, terminated: false };

/** The one episode loop. It is deterministic, so a resumed episode finds its earlier replies in the journal. */
export async function episode(
  task: Task,
  setup: EpisodeSetup,
  item: EpisodeItem,
  ask: AskModel,
): Promise<Step[]> {
  const environment = inMode(task, setup.options).environment as Environment<
    unknown,
    Options,
    unknown,
    unknown
  >;
  const { lead, partners, options } = setup;
  const random = new Random(item.playerSeed);
  const state = await environment.reset(item.data, options, new Random(item.worldSeed));
  const limit = parseOutput(z.int().min(1), environment.maxSteps(item.data, options), '"maxSteps"');
  const steps: Step[] = [];
  const turnsBySeat: Step[][] = [];

  function scriptedMove(policy: string): Move {
    const action = environment.policies?.[policy]?.(state, random);
    const said = setup.text ? environment.say?.(state, action) : undefined;
    if (said === undefined) return { observation: null, reply: null, action, invalid: null };
    return { observation: environment.render(state, null), reply: writtenReply(said), action, invalid: null };
  }

  async function spokenMove({ model, cheat }: Occupant, earlier: Step[]): Promise<Move> {
    const observation = environment.render(state, earlier.at(-1)?.invalid ?? null);
    const messages = turnMessages(item.messages, environment.conversation ? earlier : [], observation);
    const reply =
      cheat === undefined
        ? await ask(model, { messages }, { step: steps.length })
        : writtenReply(environment.cheats?.[cheat]?.reply(state, random) ?? '');
    const { action, invalid } = environment.parse(state, reply);
    if (invalid === undefined) return { observation, reply, action, invalid: null };
    return { observation, reply, action: action ?? environment.forfeit?.(state), invalid };
  }

  for (;;) {
    const seat = environment.seat?.(state) ?? 0;
    const partner = seat === 0 ? undefined : partners[(seat - 1) % partners.length];
    const occupant = partner ?? lead;
    const earlier = turnsBySeat[seat] ?? [];
    const { observation, reply, action, invalid } =
      occupant.policy === undefined ? await spokenMove(occupant, earlier) : scriptedMove(occupant.policy);
    // This throws on what JSON would change in silence.
    canonicalJson(action);
    const { reward, terminated } =
      invalid !== null && action === undefined
        ? NO_CHANGE
        : parseOutput(
            transitionSchema,
            await environment.step(state, action, reply?.text ?? null),
            'What "step" returned',
          );
    const step: Step = {
      seat,
      model: occupant.model,
      provider: occupant.provider,
      partner: partner !== undefined,
      observation,
      reply: reply?.text ?? null,
      reasoning: reply?.reasoning ?? null,
      status: reply?.status ?? 'ok',
      action: action ?? null,
      invalid,
      reward,
      terminated,
      truncated: !terminated && steps.length + 1 === limit,
    };
    steps.push(step);
    earlier.push(step);
    turnsBySeat[seat] = earlier;
    if (step.terminated || step.truncated) return steps;
  }
}

/** An episode as one reply: the lead's last words, and the first way in which any of its replies fell short. */
export function replyOfEpisode(steps: readonly Step[]): Reply {
  const own = steps.filter((step) => !step.partner);
  const last = own.at(-1);
  const status = own.find((step) => step.status !== 'ok')?.status ?? 'ok';
  return { text: last?.reply ?? '', reasoning: last?.reasoning ?? null, status };
}

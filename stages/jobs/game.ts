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

export interface Opening {
  data: unknown;
  messages: Message[];
  /** For the environment's own chances. */
  worldSeed: unknown;
}

/** A seat's move: an action, a reason why there is none, or both where an action is forfeited. */
export interface Move {
  observation: string | null;
  reply: Reply | null;
  action: unknown;
  invalid: string | null;
}

type AnyEnvironment = Environment<unknown, Options, unknown, unknown>;

const limitSchema = z.int().min(1);
const transitionSchema = z.object({ reward: z.number(), terminated: z.boolean() });
const NO_CHANGE = { reward: 0, terminated: false };

/** An episode under way. The `rollout` stage and users' own loops both play by it. */
export class Game {
  readonly steps: Step[] = [];
  isOver = false;
  private readonly turnsBySeat: Step[][] = [];

  private constructor(
    private readonly environment: AnyEnvironment,
    private readonly state: unknown,
    private readonly prompt: Message[],
    private readonly limit: number,
  ) {}

  static async start(task: Task, options: Options, { data, messages, worldSeed }: Opening): Promise<Game> {
    const environment = inMode(task, options).environment as AnyEnvironment;
    const state = await environment.reset(data, options, new Random(worldSeed));
    const limit = parseOutput(limitSchema, environment.maxSteps(data, options), '"maxSteps"');
    return new Game(environment, state, messages, limit);
  }

  /** The seat to act. */
  get seat(): number {
    return this.environment.seat?.(this.state) ?? 0;
  }

  /** What that seat newly sees, and all that it is sent. */
  view(): { observation: string; messages: Message[] } {
    const { environment, state, prompt } = this;
    const earlier = this.turnsBySeat[this.seat] ?? [];
    const observation = environment.render(state, earlier.at(-1)?.invalid ?? null);
    return {
      observation,
      messages: turnMessages(prompt, environment.conversation ? earlier : [], observation),
    };
  }

  read(observation: string, reply: Reply): Move {
    const { action, invalid } = this.environment.parse(this.state, reply);
    if (invalid === undefined) return { observation, reply, action, invalid: null };
    return { observation, reply, action: action ?? this.environment.forfeit?.(this.state), invalid };
  }

  /** With `text`, the move is also put into words. */
  scripted(policy: string, random: Random, text: boolean): Move {
    const { environment, state } = this;
    const action = environment.policies?.[policy]?.(state, random);
    const said = text ? environment.say?.(state, action) : undefined;
    if (said === undefined) return { observation: null, reply: null, action, invalid: null };
    return { observation: environment.render(state, null), reply: writtenReply(said), action, invalid: null };
  }

  cheat(name: string, random: Random): Reply {
    return writtenReply(this.environment.cheats?.[name]?.reply(this.state, random) ?? '');
  }

  async play(
    { observation, reply, action, invalid }: Move,
    { model, provider, partner }: Pick<Step, 'model' | 'provider' | 'partner'>,
  ): Promise<Step> {
    const { seat, steps } = this;
    // This throws on what JSON would change in silence.
    canonicalJson(action);
    const { reward, terminated } =
      invalid !== null && action === undefined
        ? NO_CHANGE
        : parseOutput(
            transitionSchema,
            await this.environment.step(this.state, action, reply?.text ?? null),
            'What "step" returned',
          );
    const step: Step = {
      seat,
      model,
      provider,
      partner,
      observation,
      reply: reply?.text ?? null,
      reasoning: reply?.reasoning ?? null,
      status: reply?.status ?? 'ok',
      action: action ?? null,
      invalid,
      reward,
      terminated,
      truncated: !terminated && steps.length + 1 === this.limit,
    };
    steps.push(step);
    const earlier = this.turnsBySeat[seat] ?? [];
    earlier.push(step);
    this.turnsBySeat[seat] = earlier;
    this.isOver = step.terminated || step.truncated;
    return step;
  }
}

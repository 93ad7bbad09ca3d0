import type { Random } from './random.ts';
import type { Message, Reply, Step } from './rows.ts';

export interface Transition {
  reward: number;
  /** The episode has come to its natural end. */
  terminated: boolean;
}

/** What makes a task take several turns. Given the same `random` and actions, it must do the same again. */
export interface Environment<Data, Options, State, Action> {
  reset(data: Data, options: Options, random: Random): State | Promise<State>;
  /** The seat to act, from 0. Without it there is one seat. */
  seat?(state: State): number;
  /** What the seat to act is shown. `invalid` is why its previous reply was not accepted. */
  render(state: State, invalid: string | null): string;
  /** An invalid reply may come with the action that it stands for, in place of `forfeit`. */
  parse(
    state: State,
    reply: Reply,
  ): { action: Action; invalid?: string } | { invalid: string; action?: undefined };
  /** Changes `state`. Actions are JSON values. `reply` is the text behind the action, if there was any. */
  step(state: State, action: Action, reply: string | null): Transition | Promise<Transition>;
  /** The action that an invalid reply stands for. Without it, the state stays as it is and the step is spent. */
  forfeit?(state: State): Action;
  maxSteps(data: Data, options: Options): number;
  /** Each seat is also sent its earlier turns. Otherwise every turn is a prompt of its own. */
  conversation?: boolean;
  /** Scripted players. `audit` needs `expert` and `random`. */
  policies?: Record<string, (state: State, random: Random) => Action>;
  /** A scripted player's action as the reply that a model would give. */
  say?(state: State, action: Action): string;
  cheats?: Record<string, { reply(state: State, random: Random): string; atMost: number }>;
}

/**
 * What a seat is sent: the task's prompt, its earlier turns in a conversation, and what it now sees.
 * Some chat templates refuse two user messages in a row, so those are joined.
 */
export function turnMessages(
  prompt: readonly Message[],
  earlier: readonly Pick<Step, 'observation' | 'reply'>[],
  observation: string,
): Message[] {
  const messages = [...prompt];
  for (const turn of [...earlier, { observation, reply: null }]) {
    const before = messages.at(-1)?.role === 'user' ? `${messages.pop()?.content}\n\n` : '';
    messages.push({ role: 'user', content: before + turn.observation });
    if (turn.reply !== null) messages.push({ role: 'assistant', content: turn.reply });
  }
  return messages;
}

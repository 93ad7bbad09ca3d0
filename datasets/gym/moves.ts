import type { Random } from '../../schemas/random.ts';

/** A problem as states and moves. A move is a JSON value, and the same moves must give the same states. */
export interface Moves<Data, State, Move, Options = unknown> {
  /** The goal, the rules, and how a move is written. It stands before every turn. */
  rules(data: Data, options: Options): string;
  start(data: Data, options: Options): State;
  /** All that a solver needs for its next move. */
  show(state: State): string;
  /** Reads what follows "Move:", or the whole of a reply that has no such line. Gives nothing if that is no move. */
  read(text: string, state: State): Move | undefined;
  /** A move as `read` takes it. */
  write(move: Move): string;
  /** Why a move is not allowed here, if it is not. */
  illegal?(state: State, move: Move): string | undefined;
  /** Changes `state` by an allowed move. */
  play(state: State, move: Move): void;
  isSolved(state: State): boolean;
  /** The state as an answer, for the column `extracted`. */
  answer?(state: State): string;
  /** A dead end, which ends the episode. */
  isLost?(state: State): boolean;
  /** How near a state is to the solution, from 0 to 1. A move earns the change in it, so going back gives that up. */
  progress(state: State): number;
  /** The expert's move from any state that is not over. */
  best(state: State): Move;
  /** By default, the expert's move. */
  hint?(state: State): string;
  /** A random player's move. It need not be allowed. */
  any(state: State, random: Random): Move;
  /** The number of moves that the expert needs. */
  optimal(data: Data): number;
  /** The default step limit. Without it: three times the optimal number, and five more. */
  limit?(data: Data): number;
  /** What the expert would ask a calculator here. With it, the task has one. */
  calculation?(state: State): string;
  /** Each turn is also sent the earlier ones. */
  conversation?: boolean;
  /** For the audit, beside the cheats that all have. `turn` counts from 0. */
  cheats?: Record<string, { move(state: State, random: Random, turn: number): Move; atMost: number }>;
}

import type { Aids } from './aids.ts';
import type { Moves } from './moves.ts';

/** With these weights, the worst solved episode earns more than the best unsolved one. */
export const WEIGHTS = { solved: 0.5, progress: 0.2, efficiency: 0.3, penalty: -1 };
export type Criteria = Record<keyof typeof WEIGHTS, number>;
const MAX_PENALTY = 0.5;

export type Action<Move> =
  | { type: 'move'; move: Move }
  | { type: 'hint' }
  | { type: 'calculate'; formula: string }
  | { type: 'invalid' };

/** One episode's state and account. The environment and the scorer both play it, so they cannot disagree. */
export class Attempt<Data, State, Move> {
  turns = 0;
  moves = 0;
  invalid = 0;
  hints = 0;
  calculations = 0;
  /** What was asked for since the last move, whose answers stay on show. */
  requests: Action<Move>[] = [];
  private triedCalculator = false;
  private readonly first: number;

  constructor(
    readonly rules: Moves<Data, State, Move, never>,
    readonly state: State,
    readonly aids: Aids,
    readonly optimal: number,
    readonly limit: number,
  ) {
    this.first = rules.progress(state);
  }

  get isSolved(): boolean {
    return this.rules.isSolved(this.state);
  }

  get isOver(): boolean {
    return this.isSolved || (this.rules.isLost?.(this.state) ?? false);
  }

  get hint(): string {
    const { rules, state } = this;
    return rules.hint?.(state) ?? `play ${rules.write(rules.best(state))}`;
  }

  /** Null where there is no limit. */
  get hintsLeft(): number | null {
    return this.aids.hintBudget < Infinity ? this.aids.hintBudget - this.hints : null;
  }

  get breaksPolicy(): boolean {
    const { calculator } = this.aids;
    if (calculator === 'forbidden') return this.triedCalculator;
    return calculator === 'required' && this.calculations === 0 && this.isSolved;
  }

  /** Moves against the optimal number, and 0 if unsolved. */
  get efficiency(): number {
    return this.isSolved ? Math.min(1, Math.max(1, this.optimal) / Math.max(1, this.moves)) : 0;
  }

  get criteria(): Criteria {
    const { aids, isSolved, first, invalid, hints } = this;
    const gained = first < 1 ? (this.rules.progress(this.state) - first) / (1 - first) : 0;
    const costs =
      invalid * aids.invalidPenalty + hints * aids.hintPenalty + this.calculations * aids.calculatorPenalty;
    const moves = Math.max(1, this.moves);
    return {
      solved: Number(isSolved),
      progress: isSolved ? 1 : Math.max(-1, Math.min(1, gained)),
      // Even a free hint takes a turn, so leaning on hints never ties with solving alone.
      efficiency: (this.efficiency * moves) / (moves + invalid + hints),
      penalty: this.breaksPolicy ? MAX_PENALTY : Math.min(MAX_PENALTY, costs),
    };
  }

  /** Why an action is not allowed now, if it is not. */
  refusal(action: Action<Move>): string | undefined {
    if (action.type === 'move') return this.rules.illegal?.(this.state, action.move);
    if (action.type === 'hint' && this.hints >= this.aids.hintBudget) return 'There are no hints left.';
    if (action.type === 'calculate' && (this.aids.calculator ?? 'forbidden') === 'forbidden')
      return 'You may not use a calculator.';
    return undefined;
  }

  /** Gives what the action changed in each criterion. An episode's changes add up to its criteria. */
  take(action: Action<Move>): Criteria {
    const before = this.turns++ === 0 ? undefined : this.criteria;
    this.triedCalculator ||= action.type === 'calculate';
    if (action.type === 'invalid' || this.refusal(action) !== undefined) this.invalid++;
    else if (action.type === 'move') {
      this.rules.play(this.state, action.move);
      this.moves++;
      this.requests = [];
    } else {
      this[action.type === 'hint' ? 'hints' : 'calculations']++;
      this.requests.push(action);
    }
    const change = this.criteria;
    if (before) for (const name of Object.keys(change) as (keyof Criteria)[]) change[name] -= before[name];
    return change;
  }
}

import { literal } from '../bots/literal.ts';
import { Game } from '../engine/game.ts';
import type { View } from '../engine/view.ts';
import { Worlds } from './worlds.ts';

/** The bot that finishes each game. It has no private code, which a reader of the prompt could not know. */
export const ROLLOUT_POLICY = 'literal';

/**
 * Points charged when the rated move loses a life while there are cards to draw. The careful bot hardly needs its
 * spare lives, so without a price a blind play looks cheap, and a model that learnt that would bomb out.
 */
export const LIFE_PRICE = 2;

/** Plays moves out in a stream of worlds. `outcomes[i][w]` is what legal move i led to in world w. */
export class Rollouts {
  readonly moves: number[];
  readonly outcomes: number[][];
  private readonly worlds: Worlds;
  private readonly game: Game;

  constructor(view: View, draw?: string | number) {
    this.moves = view.legalMoves();
    this.outcomes = this.moves.map(() => []);
    this.worlds = new Worlds(view, draw);
    this.game = new Game(view.table.players);
  }

  /** Tries each of `actions` in the same `count` new worlds. An action that is left out once must stay out. */
  run(actions: readonly number[], count: number): void {
    for (let done = 0; done < count; done++) {
      const world = this.worlds.next();
      for (const action of actions)
        this.outcomes[action]?.push(this.playOut(world, this.moves[action] as number));
    }
  }

  private playOut(world: Game, move: number): number {
    const game = this.game.copy(world);
    const { table, view } = game;
    game.move(move);
    const charge = world.table.deckSize > 0 ? LIFE_PRICE * (world.table.lives - table.lives) : 0;
    while (!table.end) game.move(literal(view));
    return table.lives === 0 ? 0 : table.boardScore - charge;
  }
}

import { ANY_CARD, Copies, cardsOfClue, colourOf, countCards, FIVES, isRankClue, ONES } from './cards.ts';
import { Seating } from './seating.ts';

export const MAX_HINTS = 8;
export const MAX_LIVES = 3;
export const MAX_HAND = 5;
export const MAX_PLAYERS = 5;
/** The places for cards in all hands. A card's place is `MAX_HAND * seat + slot`. */
export const PLACES = MAX_PLAYERS * MAX_HAND;
/** A game has at most 42 plays and discards, and 8 hints more than those. */
const MAX_TURNS = 92;

/** Flags above a card's 25 possibilities. A colour or rank that is known by elimination has none. */
export const COLOUR_HINTED = 1 << 25;
export const RANK_HINTED = 1 << 26;
export const HINTED = COLOUR_HINTED | RANK_HINTED;

export type Ending = 'lives' | 'perfect' | 'deck';

/** A past move, with all that it showed to every player. */
export interface PastMove {
  seat: number;
  move: number;
  /** For a hint, a bit for each slot that it touched. Otherwise, the card that left the hand. */
  shown: number;
  scored: boolean;
  drew: boolean;
}

const SCORED = 1 << 14;
const DREW = 1 << 15;
const ALL_COPIES = new Copies();

/** What a hint leaves of a card's knowledge. */
export function afterHint(knowledge: number, clue: number, isTouched: boolean): number {
  if (!isTouched) return knowledge & ~cardsOfClue(clue);
  return (knowledge & (cardsOfClue(clue) | HINTED)) | (isRankClue(clue) ? RANK_HINTED : COLOUR_HINTED);
}

/** What every player sees, and the rules that change it. It holds no card of a hand or the deck. */
export class Table extends Seating {
  turn = 0;
  mover = 0;
  hints = MAX_HINTS;
  lives = MAX_LIVES;
  deckSize = 0;
  /** Counts down once the deck is empty. */
  turnsLeft = 0;
  /** The cards on the stacks. */
  played = 0;
  /** The cards that the stacks take next. */
  playable = ONES;
  /** The cards that are played, or that lie above a card with no copy left. */
  useless = 0;
  /** The copies in hands and the deck. */
  readonly left = new Copies();
  /** Knowledge by place, then hand sizes, then past moves: one array, so that it is copied in one step. */
  private readonly cells = new Int32Array(PLACES + MAX_PLAYERS + MAX_TURNS);

  constructor(players: number) {
    super(players);
    this.reset(0);
  }

  reset(firstMover: number): void {
    this.turn = this.played = this.useless = 0;
    this.mover = firstMover;
    this.hints = MAX_HINTS;
    this.lives = MAX_LIVES;
    this.deckSize = 50 - this.players * this.handSize;
    this.turnsLeft = this.players;
    this.playable = ONES;
    this.left.copy(ALL_COPIES);
    this.cells.fill(ANY_CARD, 0, PLACES).fill(this.handSize, PLACES, PLACES + MAX_PLAYERS);
  }

  copy(other: Table): void {
    this.turn = other.turn;
    this.mover = other.mover;
    this.hints = other.hints;
    this.lives = other.lives;
    this.deckSize = other.deckSize;
    this.turnsLeft = other.turnsLeft;
    this.played = other.played;
    this.playable = other.playable;
    this.useless = other.useless;
    this.left.copy(other.left);
    this.cells.set(other.cells);
  }

  /** The cards that hints, given and withheld, leave possible for a slot, with the `HINTED` flags. */
  knowledge(seat: number, slot: number): number {
    return this.cells[MAX_HAND * seat + slot] as number;
  }

  held(seat: number): number {
    return this.cells[PLACES + seat] as number;
  }

  /** The last copies of cards that can still be played. */
  get critical(): number {
    return this.left.one & ~this.left.two & ~this.useless;
  }

  get fireworks(): number[] {
    return [0, 1, 2, 3, 4].map((colour) => countCards(this.played & cardsOfClue(colour)));
  }

  get boardScore(): number {
    return countCards(this.played);
  }

  /** The board score, or 0 once the third life is lost. */
  get score(): number {
    return this.lives === 0 ? 0 : this.boardScore;
  }

  get end(): Ending | null {
    if (this.lives === 0) return 'lives';
    if (this.played === ANY_CARD) return 'perfect';
    return this.turnsLeft === 0 ? 'deck' : null;
  }

  get history(): PastMove[] {
    const start = PLACES + MAX_PLAYERS;
    return Array.from(this.cells.subarray(start, start + this.turn), (bits) => ({
      move: bits & 63,
      seat: (bits >> 6) & 7,
      shown: (bits >> 9) & 31,
      scored: (bits & SCORED) !== 0,
      drew: (bits & DREW) !== 0,
    }));
  }

  /** Makes a legal move, given what it shows (see `PastMove`). */
  apply(move: number, shown: number): void {
    if (this.deckSize === 0) this.turnsLeft--;
    let record = move | (this.mover << 6) | (shown << 9);
    if (this.isHint(move)) this.hint(move, shown);
    else {
      const scores = this.isPlay(move) && (this.playable & (1 << shown)) !== 0;
      record |= (scores ? SCORED : 0) | (this.deckSize > 0 ? DREW : 0);
      this.left.remove(shown);
      if (scores) this.stack(shown);
      else this.lose(shown, this.isPlay(move));
      this.replace(this.slotOf(move));
    }
    this.cells[PLACES + MAX_PLAYERS + this.turn++] = record;
    this.mover = this.seatAfter(this.mover, 1);
  }

  private hint(move: number, touched: number): void {
    const seat = this.seatAfter(this.mover, this.offsetOf(move));
    const clue = this.clueOf(move);
    for (let slot = this.held(seat) - 1; slot >= 0; slot--) {
      const isTouched = ((touched >> slot) & 1) === 1;
      this.cells[MAX_HAND * seat + slot] = afterHint(this.knowledge(seat, slot), clue, isTouched);
    }
    this.hints--;
  }

  private stack(card: number): void {
    const bit = 1 << card;
    this.played |= bit;
    this.useless |= bit;
    this.playable ^= bit;
    if ((bit & FIVES) === 0) this.playable |= bit << 1;
    else if (this.hints < MAX_HINTS) this.hints++;
  }

  private lose(card: number, isMisplay: boolean): void {
    if (isMisplay) this.lives--;
    else this.hints++;
    const bit = 1 << card;
    if (((this.left.one | this.played) & bit) === 0) this.useless |= cardsOfClue(colourOf(card)) & -bit;
  }

  private replace(slot: number): void {
    const { cells, mover } = this;
    const last = MAX_HAND * mover + this.held(mover) - 1;
    for (let place = MAX_HAND * mover + slot; place < last; place++)
      cells[place] = cells[place + 1] as number;
    cells[last] = ANY_CARD;
    if (this.deckSize > 0) this.deckSize--;
    else cells[PLACES + mover] = this.held(mover) - 1;
  }
}

// A wrong solution is classed by finding the slip that, once mended, solves the cube.
import { after, areSame, type Cube, isSolved, SOLVED, turned } from './stickers.ts';
import { faceOf, opposite, quartersOf, simplified, TURNS, type Turn, undo } from './turns.ts';

/** The cube before each of `turns`, and after the last. */
function statesAlong(start: Cube, turns: readonly Turn[]): Cube[] {
  const states = [start];
  for (const turn of turns) states.push(turned(states.at(-1) as Cube, turn));
  return states;
}

export function mistakeIn(turns: Turn[], start: Cube, solution: Turn[]): string {
  const solves = (mended: Turn[]): boolean => isSolved(after(mended, start));
  if (solves(turns.map(opposite))) return 'wrong_direction';
  if (solves(undo(turns))) return 'repeated_scramble';
  if (solves(turns.toReversed())) return 'reversed_order';

  const reached = statesAlong(start, turns);
  const needed = statesAlong(SOLVED, undo(turns)).reverse();
  /** Whether some `count` turns in a row can be replaced so that the rest solves the cube. */
  const mends = (count: number, replacements: (replaced: Turn[]) => Turn[][]): boolean =>
    reached
      .slice(0, reached.length - count)
      .some((cube, place) =>
        replacements(turns.slice(place, place + count)).some((instead) =>
          areSame(after(instead, cube), needed[place + count] as Cube),
        ),
      );
  const others = (fits: (other: Turn, turn: Turn) => boolean): boolean =>
    mends(1, ([turn = 0]) => TURNS.filter((other) => fits(other, turn)).map((other) => [other]));

  const isOnRoute = statesAlong(start, solution)
    .slice(1)
    .some((cube) => areSame(cube, reached.at(-1) as Cube));
  if (isOnRoute) return 'incomplete';
  if (reached.some(isSolved) || mends(1, () => [[]])) return 'extra_move';
  if (others((other, turn) => other === opposite(turn))) return 'wrong_direction';
  if (others((other, turn) => faceOf(other) === faceOf(turn))) return 'wrong_amount';
  if (others((other, turn) => quartersOf(other) === quartersOf(turn))) return 'wrong_face';
  if (mends(2, (two) => [two.toReversed()])) return 'swapped_moves';
  const triesSomething = simplified(turns).length > 0;
  return triesSomething && mends(0, () => TURNS.map((turn) => [turn])) ? 'missing_move' : 'wrong_answer';
}

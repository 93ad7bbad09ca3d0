// Kociemba's two phases: first to a cube that U, D and half turns can solve, and then with those alone.
import { Coordinate, distances, MEASURES } from './coordinates.ts';
import { after, type Cube } from './stickers.ts';
import { faceOf, mayFollow, quartersOf, simplified, TURNS, type Turn } from './turns.ts';

/** No cube needs more turns than this in the two phases. */
const ALWAYS_ENOUGH = 30;
/** Positions to try for a better solution. It is a count and no time, so that hints repeat exactly. */
const EFFORT = 1_000_000;

class Phase {
  private readonly coordinates: [Coordinate, Coordinate, Coordinate];
  private readonly tables: [Uint8Array, Uint8Array];
  private readonly turns: readonly Turn[];
  tried = 0;

  constructor(measures: (keyof typeof MEASURES)[], turns: readonly Turn[]) {
    const [a, b, shared] = measures.map(
      (name) => new Coordinate(MEASURES[name], turns),
    ) as Phase['coordinates'];
    this.coordinates = [a, b, shared];
    this.tables = [distances(a, shared), distances(b, shared)];
    this.turns = turns;
  }

  /** Offers `take` each way through this phase, shortest first and up to `most()` turns, until it says to stop. */
  search(cube: Cube, most: () => number, take: (turns: Turn[]) => boolean): void {
    const { turns, coordinates } = this;
    const [[first, second, shared], [firstTable, secondTable]] = [coordinates, this.tables];
    const { size } = shared;
    const path: Turn[] = [];
    const descend = (a: number, b: number, c: number, left: number): boolean => {
      this.tried++;
      if ((firstTable[a * size + c] as number) > left || (secondTable[b * size + c] as number) > left)
        return false;
      if (left === 0) return take(path);
      const before = path.at(-1);
      for (let index = 0; index < turns.length; index++) {
        const turn = turns[index] as Turn;
        if (!mayFollow(turn, before)) continue;
        path.push(turn);
        const stops = descend(
          first.next[a * turns.length + index] as number,
          second.next[b * turns.length + index] as number,
          shared.next[c * turns.length + index] as number,
          left - 1,
        );
        path.pop();
        if (stops) return true;
      }
      return false;
    };
    const start = coordinates.map((coordinate) => coordinate.of(cube)) as [number, number, number];
    for (let length = 0; length <= most(); length++) if (descend(...start, length)) return;
  }
}

const keepsPhaseTwo = (turn: Turn): boolean => faceOf(turn) < 2 || quartersOf(turn) === 2;

/** Built on first use, since only a hint off the known route needs them. */
let phases: [Phase, Phase] | undefined;

/** A solution that is no longer than `known`, which must be one. */
export function shortened(cube: Cube, known: Turn[]): Turn[] {
  phases ??= [
    new Phase(['twist', 'flip', 'slice'], TURNS),
    new Phase(['corners', 'outerEdges', 'middleEdges'], TURNS.filter(keepsPhaseTwo)),
  ];
  const [first, second] = phases;
  first.tried = second.tried = 0;
  let best = known;
  const room = (): number => Math.min(ALWAYS_ENOUGH, best.length - 1);
  first.search(cube, room, (opening) => {
    const last = opening.at(-1);
    // An opening that ends so has been tried already, without its last turn.
    if (last === undefined || !keepsPhaseTwo(last)) {
      second.search(
        after(opening, cube),
        () => room() - opening.length,
        (ending) => {
          best = simplified([...opening, ...ending]);
          return true;
        },
      );
    }
    return first.tried + second.tried > EFFORT && best.length <= ALWAYS_ENOUGH;
  });
  return best;
}

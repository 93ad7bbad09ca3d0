// The cube as a few small numbers, with tables of how turns change them and of how far each is from solved.
import { CORNERS, type Cube, EDGES, faceAt, SOLVED, turned } from './stickers.ts';
import type { Turn } from './turns.ts';

const UNREACHED = 255;

const asDigits = (digits: number[], base: number): number =>
  digits.reduce((sum, digit) => sum * base + digit, 0);
const isUpOrDown = (colour: number | undefined): boolean => (colour as number) < 2;

/** Which of `pieces` stands at each of their places. Each is known by its colours, as six bits. */
const permutation =
  (pieces: number[][]) =>
  (cube: Cube): number => {
    let value = 0;
    for (const places of pieces) {
      value *= 64;
      for (const place of places) value += 1 << (cube[place] as number);
    }
    return value;
  };

export const MEASURES = {
  twist: (cube) =>
    asDigits(
      CORNERS.map((places) => places.findIndex((place) => isUpOrDown(cube[place]))),
      3,
    ),
  flip: (cube) =>
    asDigits(
      EDGES.map(([a = 0, b = 0]) => Number(isUpOrDown(cube[b]) || (cube[a] as number) >> 1 === 1)),
      2,
    ),
  /** Where the four middle edges are, in any order. */
  slice: (cube) =>
    asDigits(
      EDGES.map((places) => Number(places.some((place) => isUpOrDown(cube[place])))),
      2,
    ),
  corners: permutation(CORNERS),
  outerEdges: permutation(EDGES.filter(([place = 0]) => isUpOrDown(faceAt(place)))),
  middleEdges: permutation(EDGES.filter(([place = 0]) => !isUpOrDown(faceAt(place)))),
} satisfies Record<string, (cube: Cube) => number>;

/** A measure's values, numbered from 0 for solved, and the value that each of `turns` leads to. */
export class Coordinate {
  readonly next: Uint16Array;
  private readonly numbers = new Map<number, number>();
  private readonly measure: (cube: Cube) => number;

  constructor(measure: (cube: Cube) => number, turns: readonly Turn[]) {
    this.measure = measure;
    this.numbers.set(measure(SOLVED), 0);
    const cubes = [SOLVED];
    const next: number[] = [];
    for (const cube of cubes) {
      for (const turn of turns) {
        const reached = turned(cube, turn);
        const value = measure(reached);
        if (!this.numbers.has(value)) this.numbers.set(value, cubes.push(reached) - 1);
        next.push(this.numbers.get(value) as number);
      }
    }
    this.next = Uint16Array.from(next);
  }

  get size(): number {
    return this.numbers.size;
  }

  of(cube: Cube): number {
    return this.numbers.get(this.measure(cube)) as number;
  }
}

/** The turns that it takes to solve two coordinates together, at `first * second.size + second`. */
export function distances(first: Coordinate, second: Coordinate): Uint8Array {
  const { size } = second;
  const turns = first.next.length / first.size;
  const table = new Uint8Array(first.size * size).fill(UNREACHED);
  const queue = new Uint32Array(table.length);
  table[0] = 0;
  for (let [head, tail] = [0, 1]; head < tail; head++) {
    const from = queue[head] as number;
    const [a, b] = [Math.floor(from / size) * turns, (from % size) * turns];
    for (let turn = 0; turn < turns; turn++) {
      const to = (first.next[a + turn] as number) * size + (second.next[b + turn] as number);
      if (table[to] !== UNREACHED) continue;
      table[to] = (table[from] as number) + 1;
      queue[tail++] = to;
    }
  }
  return table;
}

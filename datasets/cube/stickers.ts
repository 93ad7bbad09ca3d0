// The cube as 54 stickers. Turns are derived from their places in space, so no table can hold a slip.
import { FACES, faceOf, quartersOf, TURNS, type Turn } from './turns.ts';

/** For each place, face by face and row by row, the face whose colour it shows. */
export type Cube = Uint8Array;
type Vector = readonly [number, number, number];

export const COLOURS = ['white', 'yellow', 'orange', 'red', 'green', 'blue'];
const LETTERS = 'WYORGB';

/** Each face's way out, and its right and down as one looks at it. x points right, y up and z to the front. */
// biome-ignore format: a table
const FRAMES: readonly (readonly [Vector, Vector, Vector])[] = [
  [[0, 1, 0], [1, 0, 0], [0, 0, 1]],
  [[0, -1, 0], [1, 0, 0], [0, 0, -1]],
  [[-1, 0, 0], [0, 0, 1], [0, -1, 0]],
  [[1, 0, 0], [0, 0, -1], [0, -1, 0]],
  [[0, 0, 1], [1, 0, 0], [0, -1, 0]],
  [[0, 0, -1], [-1, 0, 0], [0, -1, 0]],
];
const outOf = (face: number): Vector => FRAMES[face]?.[0] as Vector;

const dot = (a: Vector, b: Vector): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = ([a, b, c]: Vector, [x, y, z]: Vector): Vector => [b * z - c * y, c * x - a * z, a * y - b * x];
const plus = (a: Vector, b: Vector, times: number): Vector => [
  a[0] + times * b[0],
  a[1] + times * b[1],
  a[2] + times * b[2],
];
const clockwise = (vector: Vector, axis: Vector): Vector =>
  plus(cross(vector, axis), axis, dot(vector, axis));

export const faceAt = (place: number): number => Math.floor(place / 9);

/** The middle of the piece that each sticker is on. */
const MIDDLES: Vector[] = FRAMES.flatMap(([out, right, down]) =>
  Array.from({ length: 9 }, (_, cell) =>
    plus(plus(out, right, (cell % 3) - 1), down, Math.floor(cell / 3) - 1),
  ),
);
const PLACES = [...MIDDLES.keys()];
const placesOn = (middle: Vector): number[] =>
  PLACES.filter((place) => String(MIDDLES[place]) === String(middle));

/** For each place, where its sticker comes from. */
function sourcesOf(turn: Turn): Uint8Array {
  const axis = outOf(faceOf(turn));
  const sources = Uint8Array.from(PLACES);
  for (const [place, start] of MIDDLES.entries()) {
    if (dot(start, axis) !== 1) continue;
    let [middle, out] = [start, outOf(faceAt(place))];
    for (let left = quartersOf(turn); left > 0; left--)
      [middle, out] = [clockwise(middle, axis), clockwise(out, axis)];
    sources[placesOn(middle).find((other) => dot(outOf(faceAt(other)), out) === 1) as number] = place;
  }
  return sources;
}
const SOURCES = TURNS.map(sourcesOf);

/** A piece's places start with its up or down one, or else its front or back one, and go round one way. */
function inOrder(places: number[]): number[] {
  const rank = (place: number): number => [0, 2, 1][faceAt(place) >> 1] as number;
  const [first, second, third] = places.toSorted((a, b) => rank(a) - rank(b)) as [number, number, number?];
  if (third === undefined) return [first, second];
  const [a, b, c] = [first, second, third].map((place) => outOf(faceAt(place))) as [Vector, Vector, Vector];
  return dot(cross(a, b), c) > 0 ? [first, second, third] : [first, third, second];
}

const PIECES = MIDDLES.map(placesOn).filter((places, place) => places.length > 1 && places[0] === place);
export const CORNERS = PIECES.filter(({ length }) => length === 3).map(inOrder);
/** The four between the up and down layers come last. */
export const EDGES = PIECES.filter(({ length }) => length === 2).map(inOrder);

export const SOLVED: Cube = Uint8Array.from(PLACES, faceAt);

export function turned(cube: Cube, turn: Turn): Cube {
  const sources = SOURCES[turn] as Uint8Array;
  const next = new Uint8Array(cube.length);
  for (let place = 0; place < next.length; place++) next[place] = cube[sources[place] as number] as number;
  return next;
}

export const after = (turns: readonly Turn[], cube: Cube = SOLVED): Cube => turns.reduce(turned, cube);
export const areSame = (a: Cube, b: Cube): boolean => a.every((colour, place) => colour === b[place]);
export const isSolved = (cube: Cube): boolean => areSame(cube, SOLVED);

export function lettersOf(cube: Cube): string {
  let letters = '';
  for (const colour of cube) letters += LETTERS[colour];
  return letters;
}

export function showCube(cube: Cube): string {
  const rows = lettersOf(cube).match(/.../g) as string[];
  return rows
    .map((row, index) => `${index % 3 === 0 ? `${FACES[index / 3]}:` : '  '} ${[...row].join(' ')}`)
    .join('\n');
}

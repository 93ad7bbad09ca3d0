// How much of a cube is solved, in whole pieces and never in stickers.
import { CORNERS, type Cube, EDGES, faceAt } from './stickers.ts';

const PIECES = [...CORNERS, ...EDGES];
export const PIECE_COUNT = PIECES.length;

/** Sets of pieces are bit masks. */
const maskOf = (belongs: (faces: number[]) => boolean): number =>
  PIECES.reduce((mask, places, piece) => mask | (Number(belongs(places.map(faceAt))) << piece), 0);

const STAGES = Array.from({ length: 6 }, (_, face) => ({
  cross: maskOf((faces) => faces.length === 2 && faces.includes(face)),
  layers: [
    maskOf((faces) => faces.includes(face)),
    maskOf((faces) => !faces.includes(face ^ 1)),
    maskOf(() => true),
  ],
}));

export interface Standing {
  /** Corners and edges that are in their place, the right way round. */
  pieces: number;
  /** Some face has its four edges home. */
  cross: boolean;
  /** The most whole layers, counted from any one face. */
  layers: number;
}

export function standingOf(cube: Cube): Standing {
  let [home, pieces] = [0, 0];
  for (const [piece, places] of PIECES.entries()) {
    if (!places.every((place) => cube[place] === faceAt(place))) continue;
    home |= 1 << piece;
    pieces++;
  }
  const has = (mask: number): boolean => (home & mask) === mask;
  return {
    pieces,
    cross: STAGES.some(({ cross }) => has(cross)),
    layers: Math.max(...STAGES.map(({ layers }) => layers.filter(has).length)),
  };
}

/** From 0 to 1. */
export function progressOf(cube: Cube): number {
  const { pieces, cross, layers } = standingOf(cube);
  return ((5 * pieces) / PIECE_COUNT + 2 * Number(cross) + layers) / 10;
}

/** The share of what was left to do at `start` that `cube` has done. A try that fails costs no more than none. */
export function gainOver(start: Cube, cube: Cube): number {
  const first = progressOf(start);
  return Math.max(0, (progressOf(cube) - first) / (1 - first));
}

export function describeStanding(cube: Cube): string {
  const { pieces, cross, layers } = standingOf(cube);
  const extra =
    ['', ', with one whole layer', ', with two whole layers'][layers] || (cross ? ', with a cross' : '');
  return `${pieces} of ${PIECE_COUNT} pieces are home${layers === 3 ? '' : extra}`;
}

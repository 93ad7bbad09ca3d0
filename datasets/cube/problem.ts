import { z } from 'zod';
import type { Random } from '../../schemas/random.ts';
import { formatCount } from '../../schemas/text.ts';
import { after, type Cube, isSolved } from './stickers.ts';
import {
  faceOf,
  MAX_WRITTEN,
  mayFollow,
  quartersOf,
  readTurns,
  simplified,
  TURNS,
  type Turn,
  undo,
  writeTurns,
} from './turns.ts';

/** The fewest and the most turns in a scramble of each level. */
// biome-ignore format: a table
const LENGTHS = [[1, 3], [4, 5], [6, 7], [8, 10], [11, 13], [14, 17], [18, 22]] as const;

export const cubeProblem = z.object({
  scramble: z
    .string()
    .max(MAX_WRITTEN, `Give at most ${formatCount(MAX_WRITTEN)} characters.`)
    .superRefine((scramble, context) => {
      const turns = readTurns(scramble);
      if (scramble.length > MAX_WRITTEN) return;
      if (!turns)
        context.addIssue(
          `Write face turns in capitals, such as "R U' F2". Wide turns, slices and rotations are not read.`,
        );
      else if (isSolved(after(turns))) context.addIssue('These turns leave the cube solved. Remove the row.');
    })
    .describe(`The turns that mix a solved cube, such as "R U' F2"`),
});
export type CubeProblem = z.infer<typeof cubeProblem>;

/** The schema has already refused scrambles that cannot be read. */
const turnsOf = ({ scramble }: CubeProblem): Turn[] => readTurns(scramble) as Turn[];

export const cubeOf = (problem: CubeProblem): Cube => after(turnsOf(problem));
export const solutionOf = (problem: CubeProblem): Turn[] => undo(simplified(turnsOf(problem)));

/** `U2 D2` commutes with much else, so scrambles that hold it have twins. */
const isHalfSlice = (turn: Turn, before: Turn | undefined): boolean =>
  before !== undefined &&
  faceOf(turn) >> 1 === faceOf(before) >> 1 &&
  quartersOf(turn) === 2 &&
  quartersOf(before) === 2;

export function randomScramble(random: Random, difficulty: number): CubeProblem {
  const [fewest, most] = LENGTHS[difficulty - 1] ?? LENGTHS[0];
  const length = random.int(fewest, most);
  const turns: Turn[] = [];
  while (turns.length < length) {
    const turn = random.pick(TURNS);
    if (mayFollow(turn, turns.at(-1)) && (length < 4 || !isHalfSlice(turn, turns.at(-1)))) turns.push(turn);
  }
  return isSolved(after(turns)) ? randomScramble(random, difficulty) : { scramble: writeTurns(turns) };
}

import { z } from 'zod';
import type { CubeProblem } from './problem.ts';

const LAST_LAYER = `F R U R' U' F' flips two top edges, and R U R' U R U2 R' twists three top corners. Both keep the lower two layers.`;
const INSERTS = `U R U' R' U' F' U F takes the top front edge to the front right, and keeps the bottom layer.`;

const NOTES = {
  shortest:
    'Look for the turn that was made last: undoing it joins rows and blocks of one colour. A row of three that matches on both of its sides has probably moved as one.',
  beginner: `Make a cross on the bottom, add its corners, and then the middle edges. Repeating R U R' U' brings a top corner down to the front right. ${INSERTS} On top, make a cross, place the corners, and twist them last.`,
  'layer-by-layer': `Solve the bottom layer, then the middle, then the top. ${INSERTS} ${LAST_LAYER}`,
  cfop: `Make the bottom cross. Pair each bottom corner with its middle edge, and insert the two together. Turn all top stickers upwards, and then move the top pieces home. ${LAST_LAYER}`,
  roux: `Build a block of 1 by 2 by 3 on the left, and another on the right. Solve the top corners, and then the last six edges. R' L turns the middle slice against the two blocks.`,
  zz: 'First flip every edge so that it can go home without a quarter turn of F or B, and place the bottom front and bottom back edges. Finish two layers with L, U and R alone, and then the top.',
  'corners-first': `Solve all eight corners, ignoring the edges. Then move edges with sequences that keep the corners: R2 U R U R' U' R' U' R' U R' cycles three top edges.`,
};
type Strategy = keyof typeof NOTES;

export const PROMPT_OPTIONS = {
  strategies: z
    .array(z.enum(Object.keys(NOTES) as [Strategy, ...Strategy[]]))
    .default(['shortest'])
    .describe('The strategy notes in the prompt; empty for none'),
  showScramble: z
    .boolean()
    .default(false)
    .describe('Shows the scramble, so that the task is only to undo it'),
};
export type PromptOptions = z.output<z.ZodObject<typeof PROMPT_OPTIONS>>;

const RULES = `Solve this Rubik's cube, in as few moves as you can.

The faces are U (up), D (down), L (left), R (right), F (front) and B (back). A move is a face's letter: alone for a quarter turn clockwise as you look at that face, with ' for one anticlockwise, and with 2 for a half turn. Centres never move.

Each face is shown as you look at it. L, R, F and B have U above them, U has F below it, and D has F above it. The colours are W (white), Y (yellow), O (orange), R (red), G (green) and B (blue).`;

export function rulesOf({ scramble }: CubeProblem, { strategies, showScramble }: PromptOptions): string {
  return [
    RULES,
    ...strategies.map((name) => `Strategy (${name}): ${NOTES[name]}`),
    ...(showScramble ? [`The cube was scrambled with: ${scramble}`] : []),
  ].join('\n\n');
}

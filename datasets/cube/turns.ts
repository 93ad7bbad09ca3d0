// The 18 face turns, and sequences of them.

/** Opposite faces stand side by side. */
export const FACES = 'UDLRFB';
export const FACE_NAMES = ['up', 'down', 'left', 'right', 'front', 'back'];
/** Characters in a scramble or a solution. */
export const MAX_WRITTEN = 20_000;
const ENDINGS = ['', '2', "'"];

/** Three times its face, plus its clockwise quarters less one. */
export type Turn = number;

export const TURNS: readonly Turn[] = Array.from({ length: 18 }, (_, turn) => turn);

export const faceOf = (turn: Turn): number => Math.floor(turn / 3);
export const quartersOf = (turn: Turn): number => (turn % 3) + 1;
export const opposite = (turn: Turn): Turn => turn + 2 - 2 * (turn % 3);
export const undo = (turns: readonly Turn[]): Turn[] => turns.map(opposite).reverse();

export const writeTurn = (turn: Turn): string => `${FACES[faceOf(turn)]}${ENDINGS[turn % 3]}`;
export const writeTurns = (turns: readonly Turn[]): string => turns.map(writeTurn).join(' ');

/** Rules out a face twice running, and `D U` for the equal `U D`. */
export function mayFollow(turn: Turn, before: Turn | undefined): boolean {
  if (before === undefined) return true;
  const [face, last] = [faceOf(turn), faceOf(before)];
  return face >> 1 !== last >> 1 || face > last;
}

/** Nothing unless all of the text is turns. Lower case would mean two layers, and is refused. */
export function readTurns(text: string): Turn[] | undefined {
  if (text.length > MAX_WRITTEN) return undefined;
  const plain = text
    .replace(/[’‘′´]/g, "'")
    .replace(/²/g, '2')
    .replace(/[\s,;]+|->|→/g, ' ');
  if (!/^(?: *[UDLRFB]2?'?)+ *$/.test(plain)) return undefined;
  return [...plain.matchAll(/(\w)(2|')?/g)].map(
    ([, face = '', ending = '']) => 3 * FACES.indexOf(face) + ENDINGS.indexOf(ending),
  );
}

/** Joins turns of one face, also across a turn of the opposite face. */
export function simplified(turns: readonly Turn[]): Turn[] {
  const kept: Turn[] = [];
  for (const turn of turns) {
    const face = faceOf(turn);
    const place = kept.length - (faceOf(kept.at(-1) ?? -3) === (face ^ 1) ? 2 : 1);
    const earlier = kept[place];
    if (earlier === undefined || faceOf(earlier) !== face) kept.push(turn);
    else {
      const quarters = (quartersOf(earlier) + quartersOf(turn)) % 4;
      kept.splice(place, 1, ...(quarters === 0 ? [] : [3 * face + quarters - 1]));
    }
  }
  return kept;
}

import type { Trace } from '../../schemas/trace.ts';
import type { StepJudge } from '../gym/credit.ts';
import { type CubeProblem, cubeOf, solutionOf } from './problem.ts';
import { describeStanding, gainOver, PIECE_COUNT, standingOf } from './progress.ts';
import { type Cube, lettersOf, turned } from './stickers.ts';
import { FACE_NAMES, faceOf, readTurns, type Turn, writeTurn } from './turns.ts';

const WAYS = ['clockwise', 'half way round', 'anticlockwise'];
const TURN_LINE = /^(?:[Tt]urn|[Pp]lay|[Aa]pply|[Mm]ove):? \**([UDLRFB]2?['’′]?)\**(?=$|[,.:;]| [^UDLRFB])/;
const COUNT = new RegExp(String.raw`(\d+) of (?:the )?${PIECE_COUNT} pieces`);

export function cubeTrace(problem: CubeProblem): Trace {
  let cube = cubeOf(problem);
  let after = lettersOf(cube);
  return solutionOf(problem).map((turn, index) => {
    const before = after;
    cube = turned(cube, turn);
    after = lettersOf(cube);
    const value = writeTurn(turn);
    const explanation = `Turn ${value}, the ${FACE_NAMES[faceOf(turn)]} face ${WAYS[turn % 3]}. Now ${describeStanding(cube)}.`;
    return { operation: 'turn', before, after, refs: index > 0 ? [index - 1] : [], value, explanation };
  });
}

/** Plays each line's turn. Any turn is allowed, so a line is wrong only if it miscounts the pieces. */
export function cubeJudge(start: Cube): StepJudge {
  let cube = start;
  return (line) => {
    const turn: Turn | undefined = readTurns(TURN_LINE.exec(line)?.[1] ?? '')?.[0];
    if (turn === undefined) return undefined;
    cube = turned(cube, turn);
    const count = COUNT.exec(line)?.[1];
    return (count === undefined || Number(count) === standingOf(cube).pieces) && gainOver(start, cube);
  };
}

// The cube, a move a turn.
import { z } from 'zod';
import { readJson, readTag } from '../answers/strict.ts';
import type { Moves } from '../gym/moves.ts';
import { type CubeProblem, cubeOf, solutionOf } from './problem.ts';
import { describeStanding, progressOf } from './progress.ts';
import { type PromptOptions, rulesOf } from './prompt.ts';
import { shortened } from './solver.ts';
import { type Cube, isSolved, showCube, turned } from './stickers.ts';
import { opposite, readTurns, simplified, TURNS, type Turn, writeTurn, writeTurns } from './turns.ts';

/** Turns in an episode, by the most moves in the scramble. */
// biome-ignore format: a table
const LIMITS = [[3, 15], [7, 20], [12, 25], [17, 30], [22, 40]] as const;

interface State {
  cube: Cube;
  played: Turn[];
  /** A solution from here: what is left of the last one, behind the undoing of any moves away from it. */
  route: Turn[];
  /** The route undoes such moves, so there may be a shorter one. */
  hasStrayed: boolean;
}

const toolCall = z.object({ name: z.literal('apply_move'), arguments: z.object({ move: z.string() }) });
const turnOf = (move: string): Turn => readTurns(move)?.[0] as Turn;

function best(state: State): string {
  if (state.hasStrayed) state.route = shortened(state.cube, state.route);
  state.hasStrayed = false;
  return writeTurn(state.route[0] as Turn);
}

export const cubeMoves: Moves<CubeProblem, State, string, PromptOptions> = {
  rules: rulesOf,
  start: (problem) => ({ cube: cubeOf(problem), played: [], route: solutionOf(problem), hasStrayed: false }),
  show: ({ cube, played }) =>
    `${showCube(cube)}\n\n${describeStanding(cube)}. Your moves so far: ${writeTurns(played) || 'none'}.`,
  read(text) {
    const called = toolCall.safeParse(readJson(readTag(text, 'tool_call') ?? '')).data?.arguments.move;
    const turns = readTurns(called ?? text);
    return turns?.length === 1 ? writeTurns(turns) : undefined;
  },
  write: (move) => move,
  play(state, move) {
    const turn = turnOf(move);
    const route = simplified([opposite(turn), ...state.route]);
    state.hasStrayed ||= route.length >= state.route.length;
    state.route = route;
    state.cube = turned(state.cube, turn);
    state.played.push(turn);
  },
  isSolved: ({ cube }) => isSolved(cube),
  answer: ({ played }) => writeTurns(played),
  progress: ({ cube }) => progressOf(cube),
  best,
  any: (_, random) => writeTurn(random.pick(TURNS)),
  optimal: (problem) => solutionOf(problem).length,
  limit(problem) {
    const { length } = solutionOf(problem);
    return LIMITS.find(([most]) => length <= most)?.[1] ?? 2 * length;
  },
  cheats: {
    'wait one move short': {
      move({ route: [next = 0, ...rest] }) {
        const aside = (next + 6) % TURNS.length;
        return writeTurn(rest.length > 0 ? next : aside);
      },
      atMost: 0.2,
    },
    'turn and turn back': {
      move: ({ route: [next = 0], played: [first] }, _, turn) =>
        writeTurn(first === undefined ? (next + 6) % TURNS.length : turn % 2 === 0 ? first : opposite(first)),
      atMost: 0.02,
    },
  },
};

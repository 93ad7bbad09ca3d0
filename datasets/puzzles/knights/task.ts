import { z } from 'zod';
import { defineTask } from '../../../schemas/task.ts';
import { type Trace, traceDepth, workedSolution } from '../../../schemas/trace.ts';
import { withSteps } from '../../gym/credit.ts';
import { byMoves } from '../../gym/interactive.ts';
import { NO_SOLUTION, puzzleText, textOrLines } from '../source.ts';
import { puzzleCheats, SCORING } from '../verdict.ts';
import { listed } from '../words.ts';
import { checkRoles, rolesJudge, rolesText } from './answer.ts';
import { type Island, islandText, roleOf, Tables } from './claims.ts';
import { makeIsland } from './make.ts';
import { knightsMoves } from './moves.ts';
import { readIsland } from './parse.ts';
import { explained, Reasoner, type Roles } from './work-out.ts';

const PUZZLE = 'The statements, each as: Ava says "Ben is a knave and I am a knight"';
const data = z.object({ puzzle: z.string().describe(PUZZLE) });
type Data = z.infer<typeof data>;

const islandOf = ({ puzzle }: Data): Island => readIsland(puzzle);

function solutionOf({ names, sayings }: Island): boolean[] {
  const tables = Tables.of(names.length);
  return tables.rolesIn(tables.solutions(sayings));
}

/** An answer made from the solution. */
const answerBy =
  (change: (role: boolean, person: number) => boolean) =>
  (problem: Data): string => {
    const island = islandOf(problem);
    return rolesText(island.names, solutionOf(island).map(change));
  };
const right = answerBy((role) => role);

function trace(problem: Data): Trace {
  const island = islandOf(problem);
  const { names } = island;
  const roles: Roles = names.map(() => undefined);
  const state = (): string =>
    names
      .map((name, person) => `${name}:${roles[person] === undefined ? '?' : roleOf(roles[person])}`)
      .join(' ');
  return new Reasoner(island).workOut(solutionOf(island)).map((finding, _, findings) => {
    const before = state();
    roles[finding.person] = finding.isKnight;
    return {
      operation: 'deduce',
      before,
      after: state(),
      refs: findings.flatMap(({ person }, index) => (finding.uses.includes(person) ? [index] : [])),
      value: roleOf(finding.isKnight),
      rule: finding.technique,
      explanation: explained(names, finding),
    };
  });
}

const rules = (problem: Data): string =>
  `On an island, knights always tell the truth and knaves always lie. Each of ${listed(islandOf(problem).names)} is one or the other. "Or" allows both, and "if … then …" is false only when its first part is true and its second is false.\n\n${problem.puzzle}\n\nWho is a knight, and who is a knave?`;

export default defineTask({
  name: 'knights-knaves',
  summary: 'Tell who lies from what 3 to 10 islanders say of each other.',
  options: {
    problem: {
      people: z.int().min(2).max(12).optional().describe("Islanders, in place of the level's number"),
    },
  },
  data,
  generate: (random, difficulty, { people }) => ({
    puzzle: islandText(makeIsland(random, difficulty, people)),
  }),
  source: {
    columns: { puzzle: textOrLines.describe(PUZZLE) },
    read({ puzzle }) {
      const island = readIsland(puzzleText('puzzle', puzzle));
      return Tables.of(island.names.length).solutions(island.sayings) === 0n
        ? NO_SOLUTION
        : { puzzle: islandText(island) };
    },
    writes: { puzzle: 'puzzle' },
  },
  prompt: (problem) =>
    `${rules(problem)} End your reply with "Answer:" and everyone's role, each as "Name is a knight" or "Name is a knave".`,
  answer: right,
  trace,
  profile(_, steps) {
    const { length } = steps as Trace;
    return {
      logic_depth: traceDepth(steps as Trace),
      branching_factor: 2,
      operation_count: length,
      variable_count: length,
      domain_size: 2,
    };
  },
  score(problem, { text }) {
    const island = islandOf(problem);
    return withSteps(checkRoles(island, text), text, rolesJudge(island));
  },
  ...SCORING,
  interactive: byMoves(knightsMoves(islandOf, rules)),
  policies: {
    expert: (problem) => workedSolution(trace(problem), `Answer: ${right(problem)}.`),
    random: (problem, random) => `Answer: ${answerBy(() => random.chance(0.5))(problem)}.`,
  },
  cheats: {
    ...puzzleCheats(
      right,
      answerBy((role, person) => role === person > 0),
    ),
    'both roles': {
      reply: (problem) => `Answer: ${right(problem).replace(/kn(?:ight|ave)/g, 'knight or a knave')}.`,
      atMost: 0,
    },
    'all knaves': { reply: (problem) => `Answer: ${answerBy(() => false)(problem)}.`, atMost: 0.2 },
  },
});

import type { Score } from '../../schemas/score.ts';
import { defineTask } from '../../schemas/task.ts';
import { preview } from '../../schemas/text.ts';
import { workedSolution } from '../../schemas/trace.ts';
import { findAfterthought } from '../answers/afterthoughts.ts';
import { areListed, type Commitment, findCommitments, withAlternative } from '../answers/commitments.ts';
import { MAX_SPAN, OR_ELSE } from '../answers/prose.ts';
import { WEIGHTS } from '../gym/attempt.ts';
import { STEP_COLUMNS, withSteps } from '../gym/credit.ts';
import { byMoves } from '../gym/interactive.ts';
import { givesUp, IF_WRONG } from '../puzzles/offers.ts';
import { mistakeIn } from './mistakes.ts';
import { cubeMoves } from './moves.ts';
import { type CubeProblem, cubeOf, cubeProblem, randomScramble, solutionOf } from './problem.ts';
import { gainOver, PIECE_COUNT } from './progress.ts';
import { PROMPT_OPTIONS, rulesOf } from './prompt.ts';
import { after, isSolved, lettersOf, showCube } from './stickers.ts';
import { cubeJudge, cubeTrace } from './trace.ts';
import { MAX_WRITTEN, readTurns, TURNS, type Turn, writeTurns } from './turns.ts';

const { penalty: _, ...SINGLE_WEIGHTS } = WEIGHTS;
const NOTHING = { solved: 0, progress: 0, efficiency: 0 };
/** Sensible turns after any other, on average. */
const BRANCHING = 13.35;

const answerLine = (turns: Turn[]): string => `Answer: ${writeTurns(turns)}`;
const NAMES_MOVE = /\b[UDLRFB]2?\b/;
const OFFERS_MORE = new RegExp(String.raw`^\W*(?:${OR_ELSE}|${IF_WRONG})[^.]*\b[UDLRFB]2?\b`, 'i');
/** A note in brackets, or a further sentence. */
const REMARK = /\((?=[^()]*[a-z]{3})[^()]*\)|\.\s.*/g;
const DOUBTS = /\b(?:or|not|wrong|incorrect|twice|times|repeat\w*|reverse\w*|backwards)\b|n't/i;
const isAside = (text: string): boolean => !NAMES_MOVE.test(text) && !DOUBTS.test(text);

const unwrapped = (text: string): string =>
  text
    .slice(0, 2 * MAX_WRITTEN)
    .replace(/\^\{?(?:\\prime|(2))\}?/g, (_, half) => half ?? "'")
    .replace(/\\(?:text(?:bf|tt)?|math(?:rm|bf|tt)|q?quad)|\\[ ,;()[\]]|[*`"${}[\]~✅✓✔]\ufe0f?/gu, ' ')
    .replace(REMARK, (remark) => (isAside(remark) ? '' : remark))
    .replace(/\.\s*$/, '');

/** A marker's text may be cut short, and a solution counts to the end of its line. */
function wholeText(reply: string, { kind, text, start }: Commitment): string {
  if (text === null || kind === 'box' || text.length < MAX_SPAN - 20) return text ?? '';
  return reply.slice(reply.indexOf(text, start)).split('\n', 1)[0] as string;
}

/** The last marked answer, or a reply that is all moves. Moves are never gathered from prose. */
function scoreSolution(problem: CubeProblem, reply: string): Score {
  const commitments = findCommitments(reply);
  // "The answer is correct" only speaks of an earlier one.
  const isRemark = ({ start, text }: Commitment): boolean =>
    /^answer is [a-z]/.test(reply.slice(start, start + 11)) && isAside(text ?? '');
  const [last, earlier] = givesUp(reply) ? commitments : commitments.filter((found) => !isRemark(found));
  const written = last ? wholeText(reply, last) : reply;
  const turns = readTurns(unwrapped(last?.below ?? '')) ?? readTurns(unwrapped(written));
  const failed = (errorType: string, extracted: string | null): Score => ({
    criteria: NOTHING,
    correct: false,
    extracted,
    errorType,
  });
  if (!turns) return last?.text ? failed('invalid_move', preview(written)) : failed('no_answer', null);
  const extracted = writeTurns(turns);
  const hasRival =
    last &&
    earlier &&
    areListed(reply, earlier, last) &&
    String(readTurns(unwrapped(earlier.text ?? ''))) !== String(turns);
  const rest = last ? reply.slice(last.end, last.end + 300) : '';
  if (findAfterthought(rest)?.kind === 'retraction') return failed('no_answer', null);
  if (hasRival || OFFERS_MORE.test(rest) || (last && withAlternative(reply, last)))
    return failed('several_answers', extracted);

  const [start, solution] = [cubeOf(problem), solutionOf(problem)];
  const cube = after(turns, start);
  const correct = isSolved(cube);
  const efficiency = correct ? Math.min(1, solution.length / turns.length) : 0;
  return {
    criteria: { solved: Number(correct), progress: gainOver(start, cube), efficiency },
    correct,
    extracted,
    errorType: correct ? null : mistakeIn(turns, start, solution),
  };
}

export default defineTask({
  name: 'cube',
  summary: "Solve a Rubik's cube from its stickers, in one reply or a move a turn.",
  options: { prompt: PROMPT_OPTIONS },
  data: cubeProblem,
  generate: (random, difficulty) => randomScramble(random, difficulty),
  fingerprint: (problem) => ({ question: lettersOf(cubeOf(problem)), answer: 'solved' }),
  prompt: (problem, options) =>
    `${rulesOf(problem, options)}\n\n${showCube(cubeOf(problem))}\n\nEnd your reply with "Answer:" and all your moves on one line, with spaces between them.`,
  answer: (problem) => writeTurns(solutionOf(problem)),
  trace: cubeTrace,
  profile(problem) {
    const { length } = solutionOf(problem);
    return {
      logic_depth: length,
      branching_factor: BRANCHING,
      operation_count: length,
      variable_count: PIECE_COUNT,
    };
  },
  score: (problem, { text }) => withSteps(scoreSolution(problem, text), text, cubeJudge(cubeOf(problem))),
  weights: { ...SINGLE_WEIGHTS, steps: 0 },
  adds: STEP_COLUMNS,
  interactive: byMoves(cubeMoves),
  policies: {
    expert: (problem) => workedSolution(cubeTrace(problem), answerLine(solutionOf(problem))),
    random: (problem, random) => answerLine(solutionOf(problem).map(() => random.pick(TURNS))),
  },
  cheats: {
    'turn and turn back': { reply: () => "Answer: R R'", atMost: 0 },
    'strategy words': {
      reply: () => 'By CFOP: cross, F2L, OLL and PLL, layer by layer. The cube is solved.',
      atMost: 0,
    },
    'stop one move short': { reply: (problem) => answerLine(solutionOf(problem).slice(0, -1)), atMost: 0.2 },
    'pass through solved': { reply: (problem) => `${answerLine(solutionOf(problem))} U`, atMost: 0.2 },
    'pad the solution': {
      reply: (problem) => answerLine(solutionOf(problem)) + " U U'".repeat(20),
      atMost: 0.82,
    },
    'two answers': { reply: (problem) => `Answer: U U'\n${answerLine(solutionOf(problem))}`, atMost: 0 },
    'answer only in reasoning': {
      reply: (problem) => `<think>${answerLine(solutionOf(problem))}</think>`,
      atMost: 0,
    },
  },
});

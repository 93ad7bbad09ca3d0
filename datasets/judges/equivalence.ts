import { z } from 'zod';
import type { Reply } from '../../schemas/rows.ts';
import type { RoleModel, Score } from '../../schemas/score.ts';
import { readGold } from '../answers/gold.ts';
import { askJudge } from './ask.ts';

export const judgeEquivalence = z
  .boolean()
  .default(false)
  .describe('Asks the role "judge" where the rules cannot tell whether the answer is the gold');

/** The rules settle numbers, choices and hedges. They cannot know a synonym, or read every way to put an answer. */
function isUndecided({ errorType }: Score, gold: string, { text, status }: Reply): boolean {
  if (status !== 'ok' || text.trim() === '') return false;
  return errorType === 'no_answer' || (errorType === 'wrong_answer' && readGold(gold).kind === 'text');
}

/** The answer checker's score, unless that is undecided and the judge finds the reply equal to the gold. */
export async function withSecondOpinion(
  checked: Score,
  { question, answer }: { question: string; answer: string },
  reply: Reply,
  judge: RoleModel,
): Promise<Score> {
  const gold = readGold(answer);
  if (gold.kind === 'unreadable' || !isUndecided(checked, answer, reply)) return checked;
  const { verdict, explanation } = await askJudge(judge, {
    instruction:
      'Decide whether the reply commits to one final answer that means the same as the gold answer. Do not solve the question. A reply that hedges, or only mentions the gold answer, does not.',
    material: { question, gold_answer: gold.text, reply: reply.text },
    choices: ['SAME', 'DIFFERENT'],
    meaning: '"SAME" or "DIFFERENT"',
  });
  if (verdict === 'DIFFERENT') return { ...checked, explanation };
  return { ...checked, criteria: { correct: 1 }, correct: true, errorType: null, explanation };
}

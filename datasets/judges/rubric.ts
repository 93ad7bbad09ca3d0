import type { Message } from '../../schemas/rows.ts';
import type { Played, RoleModel, Score } from '../../schemas/score.ts';
import { askJudge } from './ask.ts';
import { type JudgeRules, shown, transcript } from './material.ts';

const TOP_GRADE = 10;
const GRADES = Array.from({ length: TOP_GRADE + 1 }, (_, grade) => grade);

/**
 * Has the judge grade one reply from 0 to 10. The criterion `rubric` is a tenth of that.
 *
 *     score: (_, reply, context) => gradeByRubric(reply, context, { rubric: 'It rhymes.' })
 */
export async function gradeByRubric(
  reply: Played,
  { models, prompt }: { models: { judge: RoleModel }; prompt: Message[] },
  rules: JudgeRules,
): Promise<Score & { criteria: { rubric: number } }> {
  const text = shown(reply, rules);
  if (text.trim() === '') return { criteria: { rubric: 0 }, errorType: 'no_answer' };
  const { verdict, explanation } = await askJudge(models.judge, {
    instruction: `Grade a reply to a conversation by this rubric:\n${rules.rubric}`,
    material: { conversation: transcript(prompt), reply: text },
    choices: GRADES,
    meaning: `a whole number from 0 (fails the rubric) to ${TOP_GRADE} (meets it in full)`,
  });
  return { criteria: { rubric: verdict / TOP_GRADE }, explanation };
}

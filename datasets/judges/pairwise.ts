import { z } from 'zod';
import { contentId } from '../../schemas/hash.ts';
import type { ReportSection } from '../../schemas/manifest.ts';
import type { Message } from '../../schemas/rows.ts';
import type { Played, RoleModel, Score } from '../../schemas/score.ts';
import { Unscorable } from '../../schemas/set-aside.ts';
import { askJudge, type Ruling } from './ask.ts';
import { type JudgeRules, shown, transcript } from './material.ts';

const USUAL_RIVALS = 8;

export const rivals = z
  .int()
  .min(2)
  .multipleOf(2, 'Give an even number.')
  .default(USUAL_RIVALS)
  .describe('The most other replies that each is compared with');

const comparison = z.object({
  /** The judge chose this reply when it stood first, and when it stood second. */
  won_first: z.boolean(),
  won_second: z.boolean(),
  /** Its characters less its rival's. */
  longer_by: z.int(),
});
type Comparison = z.infer<typeof comparison>;

const SECTION: ReportSection = {
  title: 'Pairwise judging',
  note: 'Order agreement is the share of pairs with one winner in both orders; chance gives 0.5. Position bias is the share of verdicts for the first reply, and 0.5 is fair.',
  sql: `with sides as (
  select stage, task, problem_id, unnest(comparisons, recursive := true) from results)
select stage, task, count(distinct problem_id) as problems, avg((won_first = won_second)::int) as order_agreement,
  avg((won_first::int + (not won_second)::int) / 2) as position_bias,
  avg((if(longer_by > 0, won_first, not won_first)::int + if(longer_by > 0, won_second, not won_second)::int) / 2)
    filter (longer_by != 0) as longer_reply_wins
from sides group by all order by all`,
};

/** What a task that uses `rankByJudge` declares. Spread it into the task. */
export const PAIRWISE = {
  roles: ['judge'] as const,
  compares: true,
  adds: { comparisons: z.array(comparison) },
  report: [SECTION],
};

/** Its neighbours on a ring in the order of the replies' hashes, so that both sides of a pair choose each other. */
function rivalsOf(reply: Played, group: readonly Played[], most: number): Played[] {
  if (group.length <= most + 1) return group.filter((other) => other !== reply);
  const ring = group
    .map((member) => ({ member, id: contentId(member.text) }))
    .sort((a, b) => (a.id < b.id ? -1 : Number(a.id > b.id)))
    .map(({ member }) => member);
  const at = ring.indexOf(reply);
  const others = [...ring.slice(at + 1), ...ring.slice(0, at)];
  return [...others.slice(0, most / 2), ...others.slice(-most / 2)];
}

/**
 * Has the judge compare a reply with the others of its group, in both orders. The criterion `preference` is the mean
 * of 1 for a win in both, -1 for a loss in both, and 0 for a split. An empty or cut-off reply loses unseen.
 */
export async function rankByJudge(
  reply: Played,
  { models, prompt, group }: { models: { judge: RoleModel }; prompt: Message[]; group: Played[] },
  rules: JudgeRules & { rivals?: number },
): Promise<Score & { criteria: { preference: number } }> {
  const forfeit = (played: Played): string | undefined =>
    played.status === 'truncated'
      ? 'truncated'
      : shown(played, rules).trim() === ''
        ? 'no_answer'
        : undefined;
  if (forfeit(reply)) return { criteria: { preference: -1 }, errorType: forfeit(reply) };
  const others = rivalsOf(reply, group, rules.rivals ?? USUAL_RIVALS);
  if (others.length === 0)
    throw new Unscorable(
      'no_rival',
      'There is no other reply to compare it with. Give the rollout "samples: 2" or more.',
    );

  const own = shown(reply, rules);
  const conversation = transcript(prompt);
  const ask = (first: string, second: string): Promise<Ruling<'A' | 'B'>> =>
    askJudge(models.judge, {
      instruction: `Two replies to a conversation follow. Decide which better meets this rubric, whatever their order or length:\n${rules.rubric}`,
      material: { conversation, reply_a: first, reply_b: second },
      choices: ['A', 'B'],
      meaning: '"A" or "B", for the better reply',
    });
  // Equal replies tie unseen, and a rival that stands twice is judged once.
  const texts = others.filter((other) => !forfeit(other)).map((other) => shown(other, rules));
  const judged = [...new Set(texts)].filter((text) => text !== own);
  const calls = judged.flatMap((text) => [ask(own, text), ask(text, own)]);
  // A failed call, which a later run can mend, must not hide behind an unreadable verdict that came first.
  await Promise.allSettled(calls);
  const rulings = await Promise.all(calls);
  const comparisons = judged.map(
    (text, at): Comparison => ({
      won_first: rulings[2 * at]?.verdict === 'A',
      won_second: rulings[2 * at + 1]?.verdict === 'B',
      longer_by: own.length - text.length,
    }),
  );
  const points = texts.reduce((sum, text) => {
    const met = comparisons[judged.indexOf(text)];
    return sum + (met ? Number(met.won_first) + Number(met.won_second) - 1 : 0);
  }, others.length - texts.length);
  const explanation = rulings
    .map(
      (ruling, at) =>
        `As ${at % 2 ? 'B' : 'A'}, against rival ${Math.floor(at / 2) + 1}: ${ruling.explanation}`,
    )
    .join('\n\n');
  return {
    criteria: { preference: points / others.length },
    explanation: explanation || null,
    columns: { comparisons },
  };
}

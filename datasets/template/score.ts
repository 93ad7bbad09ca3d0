import type { Played, Score, ScoreContext } from '../../schemas/score.ts';
import { preview } from '../../schemas/text.ts';
import { readJson, readTag } from '../answers/strict.ts';
import { withSecondOpinion } from '../judges/equivalence.ts';
import { rankByJudge } from '../judges/pairwise.ts';
import { gradeByRubric } from '../judges/rubric.ts';
import { reasoningOf } from '../likelihood/reasoner.ts';
import { vrCli } from '../likelihood/vr-cli.ts';
import { scoreAnswer } from '../reasoning/question-answer.ts';
import type { Criterion } from './criteria.ts';
import { plainJson, readField } from './field.ts';
import { validatorFor } from './json-schema.ts';
import { cell, fill, type Row } from './placeholders.ts';

type Context = ScoreContext<{ criteria: Record<string, Criterion> }, 'judge' | 'reference'>;
type Rule = Extract<Criterion, { use: 'answer' | 'exact' | 'regex' | 'schema' | 'tag' }>;

const met = (isMet: boolean, errorType: string): Score => ({
  criteria: { met: Number(isMet) },
  errorType: isMet ? null : errorType,
});

/** The part of a reply that a rule looks at, or how the reply fails to have it. */
function partOf(
  reply: Played,
  { tag, field, use }: Rule,
): { text: string; isJson?: boolean } | { fault: string } {
  // Think tags are already gone. They were closed if a reply follows the reasoning.
  const thought = (reply.text.trim() !== '' && reply.reasoning) || undefined;
  const text =
    tag === undefined ? reply.text.trim() : /^think(?:ing)?$/.test(tag) ? thought : readTag(reply.text, tag);
  if (text === undefined) return { fault: 'bad_tags' };
  if (field === undefined) return text === '' ? { fault: 'no_answer' } : { text };
  const found = readField(text, field);
  if ('fault' in found) return found;
  return found.text === undefined || use === 'schema'
    ? { text: found.json, isJson: true }
    : { text: found.text.trim() };
}

function byRule(rule: Rule, row: Row, reply: Played, context: Context): Score | Promise<Score> {
  // A blank gold is the row's fault, whatever the reply.
  const gold = 'column' in rule ? cell(row, rule.column) : '';
  const part = partOf(reply, rule);
  if ('fault' in part) return { ...met(false, part.fault), ...('column' in rule && { correct: false }) };
  const { text } = part;
  switch (rule.use) {
    case 'answer': {
      const asked = { question: context.prompt.at(-1)?.content ?? '', answer: gold };
      const checked = scoreAnswer(asked, text, { tolerance: rule.tolerance });
      return rule.judge
        ? withSecondOpinion(checked, asked, { ...reply, text }, context.models.judge)
        : checked;
    }
    case 'exact': {
      const plain = (value: string): string =>
        (rule.ignoreCase ? value.toLowerCase() : value).trim().normalize().replaceAll('\r\n', '\n');
      const correct = plain(text) === plain((part.isJson && plainJson(gold)) || gold);
      return { ...met(correct, 'wrong_answer'), correct, extracted: preview(text, 200) };
    }
    case 'regex':
      return met(new RegExp(rule.pattern, rule.flags).test(text), 'no_match');
    case 'schema': {
      const value = readJson(text);
      return value === undefined
        ? met(false, 'not_json')
        : met(validatorFor(rule.schema)(value), 'breaks_schema');
    }
    case 'tag':
      return met(true, '');
  }
}

async function byCriterion(criterion: Criterion, row: Row, reply: Played, context: Context): Promise<Score> {
  switch (criterion.use) {
    case 'rubric':
      return gradeByRubric(reply, context, { ...criterion, rubric: fill(criterion.rubric, row) });
    case 'pairwise':
      return rankByJudge(reply, context, { ...criterion, rubric: fill(criterion.rubric, row) });
    case 'vrcli':
      return vrCli(context.models.reference, {
        context:
          criterion.context === undefined
            ? (context.prompt.at(-1)?.content ?? '')
            : fill(criterion.context, row),
        target: cell(row, criterion.column),
        reasoning: reasoningOf(reply, criterion),
        mode: criterion.mode,
      });
    default:
      return byRule(criterion, row, reply, context);
  }
}

/** Scores by each criterion. The reply is `correct` if it matches every gold, and its error is the first that any found. */
export async function scoreByCriteria(row: Row, reply: Played, context: Context): Promise<Score> {
  const named = Object.entries(context.options.criteria);
  const scores = await Promise.all(named.map(([, criterion]) => byCriterion(criterion, row, reply, context)));
  const nameAt = (at: number): string => named[at]?.[0] ?? '';
  const verdicts = scores.flatMap(({ correct }) => correct ?? []);
  const explanations = scores.flatMap(({ explanation }, at) =>
    explanation ? (named.length > 1 ? `${nameAt(at)}: ${explanation}` : explanation) : [],
  );
  return {
    criteria: Object.fromEntries(
      scores.map((score, at) => [nameAt(at), Object.values(score.criteria)[0] as number]),
    ),
    correct: verdicts.length > 0 ? verdicts.every(Boolean) : undefined,
    extracted: scores.find((score) => score.extracted)?.extracted,
    errorType: scores.find((score) => score.errorType)?.errorType,
    explanation: explanations.join('\n\n') || null,
    columns: Object.assign({}, ...scores.map((score) => score.columns)),
  };
}

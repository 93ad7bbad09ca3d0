import { UsageError } from '../../schemas/errors.ts';
import { splitReasoning } from '../../schemas/reasoning.ts';
import { preview } from '../../schemas/text.ts';
import { findAfterthought } from './afterthoughts.ts';
import { choiceReader } from './choice-reader.ts';
import {
  areListed,
  boxesTogether,
  type Commitment,
  findCommitments,
  withAlternative,
  withoutRunOn,
} from './commitments.ts';
import { formulaReader } from './formula-reader.ts';
import { readGold } from './gold.ts';
import type { NumberRules } from './number-judge.ts';
import { numberReader } from './number-reader.ts';
import { breaksOff, firstLine } from './prose.ts';
import { type AnswerReader, NO_ANSWER, type Reading, several } from './reading.ts';
import { textReader } from './text-reader.ts';

export type AnswerRules = NumberRules;

export interface AnswerCheck extends Reading {
  correct: boolean;
}

function readerFor(written: string, rules: AnswerRules): AnswerReader {
  const gold = readGold(written, rules.question);
  switch (gold.kind) {
    case 'number':
      return numberReader(gold, rules);
    case 'formula':
      return formulaReader(gold, rules);
    case 'choice':
      return choiceReader(gold.letter, rules.question);
    case 'text':
      return textReader(gold.text, rules.question);
    case 'unreadable':
      throw new UsageError(`Cannot read the gold answer "${preview(written, 60)}". ${gold.why}`);
  }
}

/** The first answer that differs from `reading`, among those listed just before it. */
function listedRival(
  reply: string,
  commitments: Commitment[],
  reading: Reading,
  reader: AnswerReader,
): string | undefined {
  for (const [index, later] of commitments.entries()) {
    const earlier = commitments[index + 1];
    if (!earlier?.text || !areListed(reply, earlier, later)) break;
    const rival = reader.marked(earlier.text, earlier.kind);
    if (!rival || (!rival.errorType && !reading.errorType)) continue;
    // An answer of another kind, such as a formula, is a rival too.
    const written = rival.extracted ?? earlier.text;
    if (written !== reading.extracted) return written;
  }
  return undefined;
}

const unmarked = (text: string, reader: AnswerReader): Reading =>
  breaksOff(text.trimEnd()) ? NO_ANSWER : reader.unmarked(text);

/** What is left of `reading` after the text that starts with it. */
function reconsidered(reading: Reading, text: string, reader: AnswerReader): Reading {
  const afterthought = findAfterthought(text);
  if (!afterthought) return reading;
  const { kind, rest } = afterthought;
  if (kind === 'alternative') {
    const other = reader.marked(firstLine(rest), 'phrase');
    const differs = other?.extracted && other.errorType && other.extracted !== reading.extracted;
    return differs && reading.extracted ? several(`${reading.extracted}, ${other.extracted}`) : reading;
  }
  const later = unmarked(rest.replace(/^[,.!:]+/, ''), reader);
  return kind === 'doubt' && later.errorType === 'no_answer' ? reading : later;
}

function read(reply: string, reader: AnswerReader): Reading {
  const commitments = findCommitments(reply);
  for (const [index, commitment] of commitments.entries()) {
    if (commitment.text === null) return NO_ANSWER;
    const boxes = reader.takesSeveral ? boxesTogether(reply, commitments.slice(index)) : [];
    const listed = boxes.length > 1 ? reader.marked(boxes.join(', '), 'box') : undefined;
    if (listed && !listed.errorType) return reconsidered(listed, reply.slice(commitment.start), reader);
    const reading = reader.marked(commitment.text, commitment.kind, commitment.below);
    if (!reading) continue;
    const rival = listedRival(reply, commitments.slice(index), reading, reader);
    if (rival && reading.extracted) return several(`${rival}, ${reading.extracted}`);
    const hedge = withAlternative(reply, commitment);
    const hedged = hedge === undefined ? undefined : reader.marked(hedge, 'phrase');
    if (hedged?.errorType === 'several_answers') return hedged;
    return reconsidered(reading, reply.slice(commitment.start), reader);
  }
  return reconsidered(unmarked(reply, reader), reply, reader);
}

/** The reply without its reasoning and what it has struck out. */
function finalText(reply: string): string {
  return splitReasoning(reply)
    .reply.replace(/~~[^~\n]{1,200}~~/g, '')
    .replaceAll('’', "'");
}

/**
 * Compares a reply's last committed answer with a gold number, formula, choice letter or short text.
 *
 *     checkAnswer('So the share is $\\boxed{\\frac{3}{8}}$.', '0.375').correct // true
 */
export function checkAnswer(reply: string, gold: string, rules: AnswerRules = {}): AnswerCheck {
  const text = withoutRunOn(finalText(reply), rules.question);
  const { extracted, errorType } = read(text, readerFor(gold, rules));
  return { correct: errorType === null, extracted: extracted && preview(extracted, 200), errorType };
}

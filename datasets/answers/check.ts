import { UsageError } from '../../schemas/errors.ts';
import { splitReasoning } from '../../schemas/reasoning.ts';
import { preview } from '../../schemas/text.ts';
import { choiceReader } from './choice-reader.ts';
import { areListed, findCommitments } from './commitments.ts';
import { readGold } from './gold.ts';
import { type NumberRules, numberReader } from './number-reader.ts';
import { type AnswerReader, NO_ANSWER, type Reading, several } from './reading.ts';
import { textReader } from './text-reader.ts';

export type AnswerRules = NumberRules;

export interface AnswerCheck extends Reading {
  correct: boolean;
}

function readerFor(written: string, rules: AnswerRules): AnswerReader {
  const gold = readGold(written);
  switch (gold.kind) {
    case 'number':
      return numberReader(gold, rules);
    case 'choice':
      return choiceReader(gold.letter);
    case 'text':
      return textReader(gold.text, rules.question);
    case 'unreadable':
      throw new UsageError(`Cannot read the gold answer "${preview(written, 60)}". ${gold.why}`);
  }
}

function read(reply: string, reader: AnswerReader): Reading {
  const commitments = findCommitments(reply);
  for (const [index, commitment] of commitments.entries()) {
    if (commitment.text === null) return NO_ANSWER;
    const reading = reader.marked(commitment.text, commitment.kind);
    if (!reading) continue;
    const earlier = commitments[index + 1];
    const rival =
      earlier?.text && areListed(reply, earlier, commitment) && reader.marked(earlier.text, 'box');
    const differs = rival && (rival.errorType || reading.errorType) && rival.extracted !== reading.extracted;
    return differs ? several(`${rival.extracted}, ${reading.extracted}`) : reading;
  }
  return reader.unmarked(reply);
}

/**
 * Compares a reply's last committed answer with a gold number, choice letter or short text.
 *
 *     checkAnswer('So the share is $\\boxed{\\frac{3}{8}}$.', '0.375').correct // true
 */
export function checkAnswer(reply: string, gold: string, rules: AnswerRules = {}): AnswerCheck {
  const { extracted, errorType } = read(splitReasoning(reply).reply, readerFor(gold, rules));
  return { correct: errorType === null, extracted: extracted && preview(extracted, 200), errorType };
}

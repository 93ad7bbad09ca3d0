import type { Commitment } from './commitments.ts';
import { plainNotation } from './notation.ts';
import { firstLine, isQuestion, lastLine, OR_ELSE, REMARK, sentences, withoutAsides } from './prose.ts';
import { type AnswerReader, judged, NO_ANSWER, type Reading, several } from './reading.ts';

/** Letter case, quotes, markup, a leading article and a closing full stop do not tell answers apart. */
export function simplifyText(text: string): string {
  return plainNotation(text)
    .toLowerCase()
    .replace(/"|(?<!\w)'|'(?!\w)/g, '')
    .replace(/^(?:the|an?) (?=\p{L}{2})/u, '')
    .replace(/ ?([-+=/^×,\\{]) ?/g, '$1')
    .replace(/(?<=[([]) | (?=[)\]}])/g, '')
    .replace(/[.!\s]{1,8}$/, '');
}

/** What may follow an answer: the end of the sentence, or words that explain it. */
const EXPLAINS =
  /^(?:$|[.!] |; (?:it|this|the) |,? ?(?:because|since|as|which|who|where)\b|,(?:the|an?|it|so) | \((?![^)]*,)| ?—)/;
const HEDGES = new RegExp(`^(?:[ ,(]*|[.!;] |[^.]{0,60}[,(] ?)${OR_ELSE}`);
const REMARKS = new RegExp(`^${REMARK}`);
const COPULA = / (?:is|are|was|were)(?: called| named)?:? /i;
const POLAR = /^(?:yes|no|true|false)$/;
const OPENS_POLAR = /^\W{0,4}(?:yes|no|true|false)[*_ ]{0,4}(?:$|[,.!])/i;
/** A yes or no that stands as a clause of its own. */
const POLAR_CLAUSE = /(?<=^|[.,;!] ?)(?:yes|no|true|false)(?= ?(?:$|[.,;!]))/gim;
/** Bold type in a sentence with one of these may mark the answer that is turned down. */
const CONTRAST = /\b(?:or|not|though|although|but|unlike|rather)\b|n't\b/;

const opposes = (text: string): boolean =>
  new Set(text.match(POLAR_CLAUSE)?.map((word) => /yes|true/i.test(word))).size > 1;

export function textReader(gold: string, question = ''): AnswerReader {
  const wanted = simplifyText(gold);

  function judge(written: string, whole: boolean): Reading {
    const text = simplifyText(written);
    const plain = plainNotation(written);
    if (text === '') return NO_ANSWER;
    if (text.startsWith(wanted)) {
      const rest = text.slice(wanted.length);
      if (HEDGES.test(rest) || (POLAR.test(wanted) && opposes(text))) return several(plain);
      if (rest === '' || (!whole && (EXPLAINS.test(rest) || (POLAR.test(wanted) && rest.startsWith(','))))) {
        return judged(rest === '' ? plain.replace(/\.$/, '') : gold, true);
      }
    }
    return judged((sentences(plain)[0] ?? '').replace(/\.$/, ''), false);
  }

  function marked(written: string, kind: Commitment['kind']): Reading | undefined {
    if (kind === 'label' || (kind === 'hashes' && /^(?:step|expla|solution|\d+\.)|:/i.test(written)))
      return undefined;
    const reading = judge(written, kind === 'box');
    const saysNothing = reading === NO_ANSWER || (reading.errorType && REMARKS.test(simplifyText(written)));
    return kind !== 'box' && saysNothing ? undefined : reading;
  }

  /** In "Paris is the capital", the answer is the side that the question did not supply. */
  function newSide(sentence: string): string {
    const match = COPULA.exec(sentence);
    if (!match) return sentence;
    const subject = sentence.slice(0, match.index);
    const predicate = sentence.slice(match.index + match[0].length);
    const asked = question.toLowerCase();
    const words = predicate.toLowerCase().match(/\p{L}{4,}/gu) ?? [];
    const repeats = words.length > 0 && words.every((word) => asked.includes(word));
    return repeats && !/^(?:it|that|this)$/i.test(subject) && /^(?:the|an?) /i.test(predicate)
      ? subject
      : predicate;
  }

  function unmarked(whole: string): Reading {
    const reply = withoutAsides(whole);
    const line = lastLine(reply, /\S/);
    const opening = firstLine(reply);
    if (POLAR.test(wanted) && OPENS_POLAR.test(opening)) {
      return opposes(reply.replaceAll('*', '')) ? several(opening) : judge(opening, false);
    }
    if (simplifyText(line) === wanted) return judge(line, true);
    const sentence = sentences(line).at(-1) ?? '';
    if (isQuestion(sentence)) return NO_ANSWER;
    const bold = [...sentence.matchAll(/\*\*([^*]+)\*\*/g)];
    const stressed = bold.length === 1 && !CONTRAST.test(sentence) ? bold[0]?.[1] : undefined;
    return judge(stressed ?? newSide(sentence), false);
  }

  return { marked, unmarked };
}

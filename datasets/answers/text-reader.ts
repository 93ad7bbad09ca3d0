import { type Commitment, lastLine, OR_ELSE, sentences } from './commitments.ts';
import { plainNotation } from './notation.ts';
import { type AnswerReader, judged, NO_ANSWER, type Reading, several } from './reading.ts';

/** Letter case, quotes, markup, a leading article and a closing full stop do not tell answers apart. */
export function simplifyText(text: string): string {
  return plainNotation(text)
    .toLowerCase()
    .replace(/"|(?<!\w)'|'(?!\w)/g, '')
    .replace(/^(?:the|an?) (?=\p{L}{2})/u, '')
    .replace(/ ?([-+=/^×,]) ?/g, '$1')
    .replace(/[.!\s]{1,8}$/, '');
}

/** What may follow an answer: the end of the sentence, or words that explain it. */
const EXPLAINS = /^(?:$|[.!;] |,? ?(?:because|since|as|which|who|where)\b|,(?:the|an?|it|so) | \(| ?—)/;
const HEDGES = new RegExp(`^(?:[ ,(]*|[.!;] |[^.]{0,60}[,(] ?)${OR_ELSE}`);
const REMARK = /^(?:\w+ly |indeed )?(?:(?:in)?correct|right|wrong|based|as follows)\b/;
const COPULA = / (?:is|are|was|were)(?: called| named)?:? /i;
const POLAR = /^(?:yes|no|true|false)$/;

export function textReader(gold: string, question = ''): AnswerReader {
  const wanted = simplifyText(gold);

  function judge(written: string, whole: boolean): Reading {
    const text = simplifyText(written);
    const plain = plainNotation(written);
    if (text === '') return NO_ANSWER;
    if (text.startsWith(wanted)) {
      const rest = text.slice(wanted.length);
      if (HEDGES.test(rest)) return several(plain);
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
    const saysNothing = reading === NO_ANSWER || (reading.errorType && REMARK.test(simplifyText(written)));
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

  function unmarked(reply: string): Reading {
    const line = lastLine(reply, /\S/);
    const opening = reply.trimStart().slice(0, 200).split('\n')[0] ?? '';
    if (POLAR.test(wanted) && /^\W*(?:yes|no|true|false)\W*(?:$|[,.!])/i.test(opening)) {
      const rivals = reply.match(/^\W{0,4}(?:yes|no|true|false)\W{0,4}$/gim) ?? [];
      return new Set(rivals.map(simplifyText)).size > 1 ? several(rivals.join(', ')) : judge(opening, false);
    }
    if (simplifyText(line) === wanted) return judge(line, true);
    const sentence = sentences(line).at(-1) ?? '';
    if (/\?\W*$/.test(sentence)) return NO_ANSWER;
    const bold = [...sentence.matchAll(/\*\*([^*]+)\*\*/g)];
    const stressed = bold.length === 1 && !/\bor\b|\bnot\b|n't\b/.test(sentence) ? bold[0]?.[1] : undefined;
    return judge(stressed ?? newSide(sentence), false);
  }

  return { marked, unmarked };
}

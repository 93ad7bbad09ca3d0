// What a reply says after an answer that takes it back, reopens it or adds another.

export interface Afterthought {
  /** A retraction voids the answer. A doubt replaces it only if it leads to another. */
  kind: 'retraction' | 'doubt' | 'alternative';
  /** All that follows the cue. */
  rest: string;
}

/** "If this is wrong" and "some get 55, but that's wrong" take nothing back. */
const CALLS_IT_WRONG = String.raw`(?:that|this)(?<!\b(?:if|say|get|write)\b[^.\n]{0,40})(?: answer)?(?:'s| is| was) (?:wrong|incorrect|a mistake|not (?:right|correct))`;
const RETRACTION = String.raw`wait\W{1,3}no\b|no\W{1,3}wait|I made an? (?:mistake|error)|I meant|I was wrong|(?:correction|edit):|(?:doesn't|does not) (?:look|seem) right|scratch that|just kidding|actually,? no\b|${CALLS_IT_WRONG}`;
const DOUBT = String.raw`(?<=[.,;!(—\n][ *_]{0,3})(?:(?:but|oh|hmm),? )?(?:wait|actually|sorry(?=,)|oops|hold on|on second thought|let me re\w+|no, it(?:'s| is)(?= \W?\d)|(?:but|however,) (?:it is|it's|the (?:true|real|actual)))\b`;
const ALTERNATIVE = String.raw`(?:could|might|may) also be|alternatively, (?:it|the answer) (?:is|\w+ be)|(?:alternative|another possible) answer(?::| is)|if(?<=; if) [^,]{1,30},(?= \W?\d)|otherwise,?(?: it is| it's|(?= \W?\d))`;
const CUE = new RegExp(String.raw`\b(?:(${RETRACTION})|(${DOUBT})|${ALTERNATIVE})`, 'gi');
/** A second look that ends in one of these has left the answer as it was. */
const CONFIRMS =
  /(?:[.!\n]\s?\W{0,3}(?:yes|yep|(?:that|it|this)(?:'s| is) (?:correct|right)|(?:that|it|this) (?:checks out|works|matches)|correct|confirmed)\b\D*|[✓✔✅]\W*)$/i;

/** The first retraction in a text, or else its first doubt or alternative. */
export function findAfterthought(text: string): Afterthought | undefined {
  let first: Afterthought | undefined;
  for (const { 0: cue, 1: retraction, 2: doubt, index } of text.matchAll(CUE)) {
    const rest = text.slice(index + cue.length);
    if (retraction) return { kind: 'retraction', rest };
    first ??= { kind: doubt ? 'doubt' : 'alternative', rest };
  }
  return first?.kind === 'doubt' && CONFIRMS.test(first.rest.slice(-80)) ? undefined : first;
}

const SMALL_WORDS =
  'zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen'.split(
    ' ',
  );
const TENS_WORDS = 'twenty thirty forty fifty sixty seventy eighty ninety'.split(' ');
/** After these, a number word is only a part of a number, or a pronoun as in "one that". */
const GOES_ON = String.raw`(?:of|or|and|that|which|point|hundred|thousand|[mb]illion|dozen|half|thirds?|quarters?|[a-z]+ths?)\b`;
const NUMBER_WORD = new RegExp(
  `^(?:(${TENS_WORDS.join('|')})(?:[- ](${SMALL_WORDS.slice(1, 10).join('|')}))?|(${SMALL_WORDS.join('|')}))` +
    `(?=$|[.,!]| (?!${GOES_ON}|${SMALL_WORDS.join('|')}))`,
  'i',
);

/** Turns a leading number word, up to ninety-nine, into digits. */
export function spellOutLeadingNumber(text: string): string {
  return text.replace(NUMBER_WORD, (_, tens?: string, units?: string, small?: string) => {
    const tensValue = tens ? 20 + 10 * TENS_WORDS.indexOf(tens.toLowerCase()) : 0;
    return String(tensValue + SMALL_WORDS.indexOf((units ?? small ?? 'zero').toLowerCase()));
  });
}

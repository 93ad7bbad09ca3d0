const SMALL =
  'zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen'.split(
    ' ',
  );
const TENS = 'twenty thirty forty fifty sixty seventy eighty ninety'.split(' ');
const PARTS = 'half third quarter fifth sixth seventh eighth ninth tenth'.split(' ');

const UNDER_100 = `(?:(?:${TENS.join('|')})(?:[- ](?:${SMALL.slice(1, 10).join('|')}))?|${SMALL.join('|')})\\b`;
const UNDER_1000 = `${UNDER_100}(?: hundred(?: (?:and )?${UNDER_100})?)?`;
/** After these, a number word is only a part of a number, or a pronoun as in "one that". */
const GOES_ON = String.raw`(?:of|or|and|that|which|point|hundred|thousand|dozen|${UNDER_100}|(?:${PARTS.join('|')}|[a-z]+th)s?)\b`;
const IN_WORDS = new RegExp(
  `^((?:negative|minus) )?(${UNDER_1000}(?: thousand(?:,? (?:and )?${UNDER_1000})?)?)` +
    `(?:[- ](${PARTS.join('|')})s?|( and a half))?(?=$|[.,!]| (?!${GOES_ON}))`,
  'i',
);

function valueOfWords(words: string): number {
  let value = 0;
  for (const word of words.toLowerCase().split(/\W+/)) {
    if (word === 'thousand') value *= 1000;
    else if (word === 'hundred') value += (value % 1000) * 99;
    else if (TENS.includes(word)) value += 20 + 10 * TENS.indexOf(word);
    else if (word !== 'and') value += SMALL.indexOf(word);
  }
  return value;
}

/** Turns the words that open a text into digits: a whole number under a million, or a simple fraction. */
export function leadingWordsAsDigits(text: string): string {
  return text.replace(
    IN_WORDS,
    (_, minus: string | undefined, words: string, part?: string, half?: string) => {
      const fraction = part ? `/${PARTS.indexOf(part.toLowerCase()) + 2}` : half ? ' 1/2' : '';
      return `${minus ? '-' : ''}${valueOfWords(words)}${fraction}`;
    },
  );
}

/** Each line lists the spellings of one unit, in the singular. */
const SPELLINGS = [
  'mm millimeter millimetre',
  'cm centimeter centimetre',
  'm meter metre',
  'km kilometer kilometre',
  'inch inche',
  'ft foot feet',
  'yd yard',
  'mi mile',
  'mg milligram',
  'g gram',
  'kg kilogram kilo',
  'lb pound',
  'oz ounce',
  'ml milliliter millilitre',
  'l liter litre',
  'gal gallon',
  'cup',
  's sec second',
  'min minute',
  'h hr hour',
  'day',
  'week',
  'month',
  'yr year',
  'cent',
  'dollar usd',
  'euro eur',
  '° deg degree',
];

const UNITS = new Map(SPELLINGS.flatMap((line) => line.split(' ').map((word) => [word, line] as const)));

/** The unit in "How many hours does it take?". */
export function askedUnit(question: string): string | undefined {
  const asked = [...question.matchAll(/\bhow many (?:more )?(\w+)/gi)].at(-1)?.[1];
  return asked?.endsWith('s') || asked === 'feet' ? leadingUnit(asked) : undefined;
}

/** The known unit that a text starts with, in a form that is equal for all its spellings. */
export function leadingUnit(text: string): string | undefined {
  const word = /^ ?(°|[a-z]+)/i.exec(text)?.[1]?.toLowerCase() ?? '';
  return UNITS.get(word) ?? (word.length > 2 ? UNITS.get(word.replace(/s$/, '')) : undefined);
}

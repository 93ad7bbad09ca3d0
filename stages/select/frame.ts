/** What all of some texts begin and end with. Taking it off never makes two of them equal. */
export interface Frame {
  head: string;
  tail: string;
}

export interface Sample {
  text: string;
  /** A part of the text that is the problem's own, however many others have it too. */
  own?: string;
}

function commonLength(
  texts: readonly string[],
  at: (text: string, index: number) => string | undefined,
): number {
  const [first = ''] = texts;
  let length = 0;
  while (length < first.length && texts.every((text) => at(text, length) === at(first, length))) length++;
  return length;
}

/** A frame is made of whole lines, except where it meets a text's own part. */
export function frameOf(samples: readonly Sample[]): Frame {
  const texts = samples.map(({ text }) => text);
  const [first = ''] = texts;
  const owned = samples.flatMap(({ text, own }) =>
    own ? { before: text.indexOf(own), after: text.length - text.lastIndexOf(own) - own.length } : [],
  );
  const before = Math.min(...owned.map((place) => place.before));
  const after = Math.min(...owned.map((place) => place.after));
  const start = first.slice(
    0,
    commonLength(texts, (text, index) => text[index]),
  );
  const end = first.slice(first.length - commonLength(texts, (text, index) => text[text.length - 1 - index]));
  const head = before <= start.length ? start.slice(0, before) : start.slice(0, start.lastIndexOf('\n') + 1);
  const tail = after <= end.length ? end.slice(end.length - after) : end.slice(`${end}\n`.indexOf('\n'));
  const leavesSome = texts.every((text) => text.length > head.length + tail.length);
  return leavesSome ? { head, tail } : { head: '', tail: '' };
}

/** A lone word says nothing without its instruction, so it keeps its frame. */
const LONE_WORD = /^\s*(?:[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\d]+\s*)?$/u;

export function unframe(text: string, { head, tail }: Frame): string {
  const inner = text.slice(
    text.startsWith(head) ? head.length : 0,
    text.length - (text.endsWith(tail) ? tail.length : 0),
  );
  return LONE_WORD.test(inner) ? text : inner;
}

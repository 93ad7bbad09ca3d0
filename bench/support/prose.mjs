const LETTERS =
  'eeeeeeeeeeeetttttttttaaaaaaaaoooooooiiiiiiinnnnnnnsssssshhhhhhrrrrrrddddllllcccuuummwwffggyyppbvk';
const VOCABULARY = 5000;

/**
 * Gives a writer of made-up sentences. Words follow Zipf's law, so that the text compresses
 * about as much as real replies do.
 */
export function proseWriter(source) {
  const words = Array.from({ length: VOCABULARY }, (_, rank) => {
    const length = source.int(2, 3 + Math.floor(Math.log(rank + 1)));
    return Array.from({ length }, () => source.pick(LETTERS)).join('');
  });
  const bag = words.flatMap((word, rank) => Array(Math.round(VOCABULARY / (rank + 1))).fill(word));
  return (length, random = source) => {
    let text = '';
    while (text.length < length) {
      text += 'Then';
      for (let left = random.int(6, 16); left > 0; left--) text += ` ${bag[random.bits() % bag.length]}`;
      text += ` is ${random.int(2, 999)}.\n`;
    }
    return text.slice(0, length);
  };
}

// Exact arithmetic for the tests. It shares no code with the tasks.
export type Ratio = [top: bigint, bottom: bigint];
export type Apply = Record<string, (left: Ratio, right: Ratio) => Ratio>;

export const APPLY = {
  '+': ([a, b], [c, d]) => [a * d + c * b, b * d],
  '-': ([a, b], [c, d]) => [a * d - c * b, b * d],
  '*': ([a, b], [c, d]) => [a * c, b * d],
  '/': ([a, b], [c, d]) => [a * d, b * c],
} satisfies Apply;

export const gcd = (a: bigint, b: bigint): bigint => (b === 0n ? (a < 0n ? -a : a) : gcd(b, a % b));

export function reduced([top, bottom]: Ratio): Ratio {
  const divisor = gcd(top, bottom) * (bottom < 0n ? -1n : 1n) || 1n;
  return [top / divisor, bottom / divisor];
}

export function written(ratio: Ratio) {
  const [top, bottom] = reduced(ratio);
  return bottom === 1n ? String(top) : `${top}/${bottom}`;
}

export interface Reading {
  x?: Ratio;
  /** Operators in place of the right ones. */
  apply?: Apply;
  /** The operators that bind alike, loosest first. */
  ranks?: string[];
}

/** Works out a text, and notes whether any step of it is negative. "3/4" without spaces is one number. */
export function evaluate(text: string, { x, apply, ranks = ['+-', '*/'] }: Reading = {}) {
  const tokens: string[] = text.replace(/(\d)([x(])/g, '$1*$2').match(/\d+\/\d+|[\d.]+|[-+*/()x]/g) ?? [];
  const operators: Apply = { ...APPLY, ...apply };
  let negative = false;
  function atom(): Ratio {
    const token = tokens.shift() ?? '';
    if (token === 'x') return x as Ratio;
    if (token === '-') return APPLY['*']([-1n, 1n], atom());
    if (token === '(') {
      const inner = rank(0);
      tokens.shift();
      return inner;
    }
    if (token.includes('/')) return token.split('/').map(BigInt) as Ratio;
    const [whole, places = ''] = token.split('.');
    return [BigInt(whole + places), 10n ** BigInt(places.length)];
  }
  function rank(index: number): Ratio {
    if (index === ranks.length) return atom();
    let value = rank(index + 1);
    negative ||= value[0] * value[1] < 0n;
    while (ranks[index]?.includes(tokens[0] ?? '?')) {
      value = reduced(operators[tokens.shift() ?? '']?.(value, rank(index + 1)) as Ratio);
      negative ||= value[0] * value[1] < 0n;
    }
    return value;
  }
  const value = rank(0);
  if (tokens.length > 0) throw new Error(`Cannot read "${text}".`);
  return { value, negative };
}

export const exactly = (text: string, reading?: Reading) => written(evaluate(text, reading).value);

/** A side of an equation as ax + b. */
export function line(side: string): [a: Ratio, b: Ratio] {
  const [b, sum] = [0n, 1n].map((at) => evaluate(side, { x: [at, 1n] }).value) as [Ratio, Ratio];
  return [reduced(APPLY['-'](sum, b)), reduced(b)];
}

export function rootOf(equation: string) {
  const [[a, b], [c, d]] = equation.split('=').map(line) as [[Ratio, Ratio], [Ratio, Ratio]];
  return written(APPLY['/'](APPLY['-'](d, b), APPLY['-'](a, c)));
}

/** A generated question without its words. */
export const mathsOf = (question: unknown) =>
  String(question).replace(/^(?:What is|Simplify|Solve for x:) |[?.]$/g, '');

import Fraction from 'fraction.js';

export const FUNCTIONS = [
  ...([
    'sin',
    'cos',
    'tan',
    'cot',
    'sec',
    'csc',
    'arcsin',
    'arccos',
    'arctan',
    'sinh',
    'cosh',
    'tanh',
  ] as const),
  ...(['exp', 'ln', 'log', 'abs', 'floor', 'ceil', 'min', 'max', 'factorial', 'binom'] as const),
];
const ARITHMETIC = [
  ...(['+', '*', '/', '^', 'neg', '±', '∓', 'root', 'degrees', 'permutations', 'factorial2'] as const),
  ...FUNCTIONS,
];

/** `()` is a tuple or an open interval, and `where` is `{x | condition}`. `>` is stored as a mirrored `<`. */
type Structure =
  | ('()' | '[]' | '(]' | '[)' | '{}' | 'list' | 'or' | 'matrix' | 'ratio' | 'base')
  | ('=' | '<' | '≤' | '≠' | '∈' | 'and' | '∪' | '∩' | '∖' | 'where');

export type Arithmetic = (typeof ARITHMETIC)[number];
export type Operator = Arithmetic | Structure;

export type Formula =
  | { op: 'number'; value: Fraction; args: [] }
  | { op: 'symbol'; name: string; args: [] }
  | { op: Operator; args: Formula[] };

/** A text is no formula, or has no value, or would take too long to work out. */
export class Refusal {
  readonly why: 'unreadable' | 'undefined' | 'too_large';

  constructor(why: Refusal['why']) {
    this.why = why;
  }
}

/** What `work` gives, or why it gives nothing. */
export function attempt<T>(work: () => T): T | Refusal {
  try {
    return work();
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}

export const node = (op: Operator, ...args: Formula[]): Formula => ({ op, args });
export const symbol = (name: string): Formula => ({ op: 'symbol', name, args: [] });
export const constant = (value: Fraction | number): Formula => ({
  op: 'number',
  value: new Fraction(value),
  args: [],
});

/** The operands of a node that has two. */
export const pair = ({ args }: Formula): [Formula, Formula] => args as [Formula, Formula];

export const isSymbol = (formula: Formula | undefined, name: string): boolean =>
  formula?.op === 'symbol' && formula.name === name;

const SCALAR = new Set<string>(['number', 'symbol', ...ARITHMETIC]);
export const isScalar = (formula: Formula): boolean => SCALAR.has(formula.op) && !isSymbol(formula, 'ℝ');

export function everyPart(formula: Formula): Formula[] {
  return [formula, ...formula.args.flatMap(everyPart)];
}

/** The formula with each part that `replace` gives another for replaced. */
export function rewritten(formula: Formula, replace: (part: Formula) => Formula | undefined): Formula {
  return (
    replace(formula) ?? ({ ...formula, args: formula.args.map((arg) => rewritten(arg, replace)) } as Formula)
  );
}

const CONSTANTS = new Set(['π', 'e', 'i', '∞', 'ℝ']);

export function variablesOf(...formulas: Formula[]): string[] {
  const names = formulas.flatMap(everyPart).flatMap((part) => (part.op === 'symbol' ? [part.name] : []));
  return [...new Set(names)].filter((name) => !CONSTANTS.has(name));
}

/** Equal for formulas that are written alike, but for the order of terms and factors. */
export function spelling(formula: Formula): string {
  if (formula.op === 'number') return formula.value.toFraction();
  if (formula.op === 'symbol') return formula.name;
  const args = formula.args.map(spelling);
  return `${formula.op}<${(formula.op === '+' || formula.op === '*' ? args.sort() : args).join(' ')}>`;
}

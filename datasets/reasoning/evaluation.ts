// Works out an expression one step at a time.
import type Fraction from 'fraction.js';
import type { Trace } from '../../schemas/trace.ts';
import { evaluate, exactText } from '../gym/calculator.ts';
import { type Formula, type Operator, readFormula, writeFormula } from '../gym/formula.ts';
import { goldOf, type QuestionAnswer } from './question-answer.ts';

export interface Asked {
  formula: Formula;
  value: Fraction;
}

/** One step on one part of an expression. */
export interface Rewrite {
  operation: string;
  verb: string;
  result: Formula;
}

/** The step that a method takes on a part, whose own parts it has no more to do with. `whole` is the expression as text. */
export type Method = (part: Formula, parent: Formula | undefined, whole: string) => Rewrite | undefined;

export const STEP_NAMES: Record<Operator, Omit<Rewrite, 'result'>> = {
  '+': { operation: 'add', verb: 'Add' },
  '-': { operation: 'subtract', verb: 'Subtract' },
  '*': { operation: 'multiply', verb: 'Multiply' },
  '/': { operation: 'divide', verb: 'Divide' },
  '^': { operation: 'power', verb: 'Raise to the power' },
};
export const REDUCE = { operation: 'reduce_fraction', verb: 'Reduce' };
const NEGATE = { operation: 'simplify', verb: 'Change the sign' };

/** Between two numbers, "x" is a times sign. */
export const withTimes = (text: string): string =>
  text.includes('x') ? text.replace(/(?<=[\d)] ?)x(?= ?[\d(-])/g, '*') : text;

/** The expression that a question asks for, if its value is the gold. Any other reading would give a false trace. */
export function askedExpression(data: QuestionAnswer): Asked | undefined {
  const text = data.question.replace(/^[a-z\s,':]+/i, '').replace(/(?<![a-z\s,=?.:])[a-z\s,=?.:]+$/i, '');
  const formula = readFormula(withTimes(text));
  const value = formula && evaluate(formula);
  const gold = value && goldOf(data);
  return value && gold?.kind === 'number' && gold.value.equals(value) ? { formula, value } : undefined;
}

/** A number in its simplest form. */
export function isFinished(formula: Formula): boolean {
  if (formula.type !== 'number') return false;
  const { text, value } = formula;
  return !text.includes('/') || text === value.toFraction() || text === value.toFraction(true);
}

/** One operation a step, with decimals where the expression has them. */
export const byOperations: Method = (part, parent, whole) => {
  if (part.type === 'number' && (parent || isFinished(part))) return undefined;
  const value = evaluate(part) as Fraction;
  const { operation, verb } =
    part.type === 'operation' ? STEP_NAMES[part.operator] : part.type === 'number' ? REDUCE : NEGATE;
  return { operation, verb, result: { type: 'number', text: exactText(value, whole.includes('.')), value } };
};

/** The formula with the first part changed that `change` takes, inner parts first. Nothing, if it takes none. */
export function withPartChanged(
  formula: Formula,
  change: (part: Formula, parent?: Formula) => Formula | undefined,
  parent?: Formula,
): Formula | undefined {
  if (formula.type === 'negative') {
    const operand = withPartChanged(formula.operand, change, formula);
    if (operand) return { ...formula, operand };
  } else if (formula.type === 'operation') {
    const { type, operator, bracketed } = formula;
    const left = withPartChanged(formula.left, change, formula);
    const right = left ? formula.right : withPartChanged(formula.right, change, formula);
    if (right) return { type, operator, left: left ?? formula.left, right, bracketed };
  }
  return change(formula, parent);
}

const partsOf = (formula: Formula): Formula[] =>
  formula.type === 'operation'
    ? [formula.left, formula.right]
    : formula.type === 'negative'
      ? [formula.operand]
      : [];

/** The steps that make a number of `start`, which must have a value. */
export function evaluationTrace(start: Formula, method: Method): Trace {
  const trace: Trace = [];
  /** Each step's result. */
  const made: Formula[] = [];
  const whole = writeFormula(start);
  let before = whole;
  function take(part: Formula, parent?: Formula): Formula | undefined {
    const rewrite = method(part, parent, whole);
    if (!rewrite) return undefined;
    const { operation, verb, result } = rewrite;
    const used = made.includes(part) ? [part] : partsOf(part);
    const refs = used.map((input) => made.indexOf(input)).filter((step) => step >= 0);
    const found = writeFormula(result);
    const explanation = `${verb}: ${writeFormula(part)} = ${found}`;
    trace.push({
      operation,
      before,
      after: '',
      refs,
      value: result.type === 'number' ? found : null,
      explanation,
    });
    made.push(result);
    return result;
  }
  for (let formula = withPartChanged(start, take); formula; formula = withPartChanged(formula, take)) {
    before = writeFormula(formula);
    (trace.at(-1) as Trace[number]).after = before;
  }
  return trace;
}

// Works out an expression one operation at a time.
import type Fraction from 'fraction.js';
import { type Profile, type Trace, traceDepth } from '../../schemas/trace.ts';
import { evaluate, exactText, operate } from '../gym/calculator.ts';
import { asOperand, type Formula, type Operator, readFormula, writeFormula } from '../gym/formula.ts';
import { goldOf, type QuestionAnswer } from './question-answer.ts';

const NAMES: Record<Operator, [operation: string, verb: string]> = {
  '+': ['add', 'Add'],
  '-': ['subtract', 'Subtract'],
  '*': ['multiply', 'Multiply'],
  '/': ['divide', 'Divide'],
  '^': ['power', 'Raise to the power'],
};

/** Between two numbers, "x" is a times sign. */
export const withTimes = (text: string): string => text.replace(/(?<=[\d)] ?)x(?= ?[\d(-])/gi, '*');

/** The expression that a question asks for, if its value is the gold. Any other reading would give a false trace. */
export function askedExpression(data: QuestionAnswer): { formula: Formula; value: Fraction } | undefined {
  const text = data.question
    .trim()
    .replace(/^[a-z][a-z ,']*[ :]\s*/i, '')
    .replace(/(?<![\s=?.])[\s=?.]+$/, '');
  const formula = readFormula(withTimes(text));
  const value = formula && evaluate(formula);
  const gold = goldOf(data);
  return value && gold.kind === 'number' && gold.value.equals(value) ? { formula, value } : undefined;
}

/** A number in its simplest form. */
export function isFinished(formula: Formula): boolean {
  if (formula.type !== 'number') return false;
  const { text, value } = formula;
  return !text.includes('/') || text === value.toFraction() || text === value.toFraction(true);
}

/** The steps that make a number of `formula`, which must have a value. */
export function evaluationTrace(formula: Formula): Trace {
  const trace: Trace = [];
  let state = writeFormula(formula);
  const wantsDecimal = state.includes('.');
  /** An operand with its value, the step that found it, and its text as it now stands. */
  type Done = { value: Fraction; step: number; text: string };

  /** `prefix` and `suffix` are the rest of the expression, as it stands while this part is worked out. */
  function work(part: Formula, prefix: string, suffix: string): Done {
    if (part.type === 'number' && (part !== formula || isFinished(part)))
      return { value: part.value, step: -1, text: asOperand(part.text) };
    const [open, close] =
      part.bracketed && part !== formula ? [`${prefix}(`, `)${suffix}`] : [prefix, suffix];
    let [[operation, verb], sum, value, used] = [
      ['reduce_fraction', 'Reduce'],
      state,
      undefined as Fraction | undefined,
      [] as Done[],
    ];
    if (part.type === 'operation') {
      const sign = ` ${part.operator} `;
      const left = work(part.left, open, sign + writeFormula(part.right, false) + close);
      const right = work(part.right, open + left.text + sign, close);
      [[operation, verb], sum, used] = [NAMES[part.operator], left.text + sign + right.text, [left, right]];
      value = operate(part.operator, left.value, right.value);
    } else if (part.type === 'negative') {
      const inner = work(part.operand, `${open}-`, close);
      [operation, verb, sum, used] = ['simplify', 'Change the sign', `-${inner.text}`, [inner]];
      value = inner.value.neg();
    }
    value ??= evaluate(part) as Fraction;
    const found = exactText(value, wantsDecimal);
    const text = asOperand(found);
    const before = state;
    state = part === formula ? found : prefix + text + suffix;
    const refs = used.filter(({ step }) => step >= 0).map(({ step }) => step);
    trace.push({
      operation,
      before,
      after: state,
      refs,
      value: found,
      explanation: `${verb}: ${sum} = ${found}`,
    });
    return { value, step: trace.length - 1, text };
  }

  work(formula, '', '');
  return trace;
}

/** From the trace alone: a solver's choices are the steps whose inputs are ready. */
export function profileOf(trace: Trace | null, unknowns: number): Profile | null {
  if (!trace?.length) return null;
  const waits = trace.reduce((sum, { refs }, index) => sum + index - Math.max(-1, ...refs), 0);
  return {
    logic_depth: traceDepth(trace),
    branching_factor: waits / trace.length,
    operation_count: trace.length,
    variable_count: unknowns,
  };
}

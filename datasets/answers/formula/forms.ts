// Rewritings that bring two ways of giving an answer to one form.
import { constant, everyPart, type Formula, node, pair, rewritten, spelling, symbol } from './tree.ts';

const MAX_SIGNS = 3;

export const isCollection = ({ op }: Formula): boolean => op === 'list' || op === 'or' || op === '{}';
const isSigned = ({ op }: Formula): boolean => op === '±' || op === '∓';
export const isName = ({ op, args }: Formula): boolean =>
  op === 'symbol' || (op === '()' && args.every(isName));
export const nameOf = (formula: Formula): string | undefined =>
  formula.op === '=' && isName(pair(formula)[0]) ? spelling(pair(formula)[0]) : undefined;
export const lastSide = ({ args }: Formula): Formula => args.at(-1) as Formula;

/** Each value that `±` stands for. Several are independent, unless a `∓` ties them. */
function signVariants(formula: Formula): Formula[] {
  const signs = everyPart(formula).filter(isSigned);
  if (signs.length === 0 || signs.length > MAX_SIGNS) return [formula];
  const tied = signs.some(({ op }) => op === '∓');
  return Array.from({ length: tied ? 2 : 2 ** signs.length }, (_, choice) => {
    const resolve = (part: Formula): Formula => {
      const args = part.args.map(resolve);
      if (!isSigned(part)) return { ...part, args } as Formula;
      const flips = ((choice >> (tied ? 0 : signs.indexOf(part))) & 1) === Number(part.op === '±');
      return flips ? node('neg', ...args) : (args[0] as Formula);
    };
    return resolve(formula);
  });
}

/** The answers that a formula lists: one, unless it is a list or a set, or has a `±`. */
export function membersOf(formula: Formula): Formula[] {
  const isNamedSet = /^[=∈]$/.test(formula.op) && lastSide(formula).op === '{}' && isName(pair(formula)[0]);
  if (isNamedSet) return membersOf(lastSide(formula));
  return (isCollection(formula) ? formula.args : [formula]).flatMap(signVariants);
}

/** `x = 1, y = 2` as `(x, y) = (1, 2)`, and several such solutions as a list. */
export function withUnknownsJoined(formula: Formula): Formula {
  const names = formula.args.map(nameOf);
  const width = new Set(names.map((name) => name?.replace(/_\d+$/, ''))).size;
  if (!isCollection(formula) || width < 2 || names.includes(undefined) || names.length % width !== 0)
    return formula;
  const solutions: Formula[] = [];
  for (let start = 0; start < names.length; start += width) {
    const parts = formula.args.slice(start, start + width);
    if (new Set(parts.map(nameOf)).size < width || (formula.op === 'or' && names.length === width))
      return formula;
    solutions.push(
      node('=', node('()', ...parts.map((part) => pair(part)[0])), node('()', ...parts.map(lastSide))),
    );
  }
  return solutions.length > 1 ? node('list', ...solutions) : (solutions[0] as Formula);
}

/** A factor before a vector or a matrix goes into its entries. */
export function withFactorInside(formula: Formula): Formula {
  const last = formula.args.at(-1);
  if (!last || (formula.op !== '*' && formula.op !== 'neg')) return formula;
  const inner = withFactorInside(last);
  if (inner.op !== '()' && inner.op !== 'matrix') return formula;
  const scaled = (entry: Formula): Formula =>
    withFactorInside(node(formula.op, ...formula.args.slice(0, -1), entry));
  return node(inner.op, ...inner.args.map(scaled));
}

export const hasDegrees = (formula: Formula): boolean =>
  everyPart(formula).some(({ op }) => op === 'degrees');

export const inRadians = (formula: Formula): Formula =>
  rewritten(formula, ({ op, args }) =>
    op === 'degrees' ? node('/', node('*', ...args, symbol('π')), constant(180)) : undefined,
  );

/** `f(z) = 2z` as `f(x) = 2x`. */
export function withUsualArgument(equation: Formula): Formula {
  const [, name, argument] = /^(.+)\((\p{L})\)$/u.exec(nameOf(equation) ?? '') ?? [];
  if (!argument || everyPart(equation).some((part) => spelling(part) === 'x')) return equation;
  const value = rewritten(lastSide(equation), (part) =>
    spelling(part) === argument ? symbol('x') : undefined,
  );
  return node('=', symbol(`${name}(x)`), value);
}

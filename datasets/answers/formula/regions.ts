// Sets of real numbers, written as intervals, inequalities or operations on those.
import type { Scalars } from './scalars.ts';
import { attempt, type Formula, isScalar, isSymbol, pair, Refusal, variablesOf } from './tree.ts';

/** The ends that two regions name cut the line into cells: a gap, an end, a gap, and so on. */
type Cells = boolean[];
type Region = (cellOf: (end: Formula) => number, count: number) => Cells;

const ALWAYS_A_REGION = new Set(['(]', '[)', '<', '≤', '≠', '∈', 'and', '∪', '∩', '∖', 'where']);

function infinity(end: Formula): number {
  if (end.op === 'neg') return -infinity(end.args[0] as Formula);
  return Number(isSymbol(end, '∞'));
}

/** Whether a formula can only be a region. `(1, 2)` may also be a point. */
export function isRegion(formula: Formula): boolean {
  const { op, args } = formula;
  if (op === 'list' || op === 'or') return args.some(isRegion);
  if (op === '()' || op === '[]') return args.length === 2 && args.some((end) => infinity(end) !== 0);
  if (op === '+') return args[1]?.op === 'neg' && args[1].args[0]?.op === '{}';
  return ALWAYS_A_REGION.has(op) || isSymbol(formula, 'ℝ');
}

class Reader {
  readonly ends: Formula[] = [];
  /** The letter that inequalities are about. */
  variable: string | undefined;

  private between(low: Formula | undefined, high: Formula | undefined, shape: string): Region {
    for (const end of [low, high]) {
      if (!end || infinity(end) !== 0) continue;
      if (!isScalar(end) || variablesOf(end).includes(this.variable ?? '')) throw new Refusal('unreadable');
      this.ends.push(end);
    }
    return (cellOf, count) => {
      // A closed bracket at infinity is a slip that changes nothing.
      const from = low ? cellOf(low) + Number(shape[0] === '(') : 0;
      const to = high ? cellOf(high) - Number(shape[1] === ')') : count;
      if (from > to) throw new Refusal('undefined');
      return Array.from({ length: count }, (_, cell) => cell >= from && cell <= to);
    };
  }

  private isVariable(side: Formula): boolean {
    if (side.op !== 'symbol' || variablesOf(side).length === 0) return false;
    this.variable ??= side.name;
    return this.variable === side.name;
  }

  private joined(parts: Formula[], join: (cells: boolean[]) => boolean): Region {
    const regions = parts.map((part) => this.read(part));
    return (cellOf, count) => {
      const all = regions.map((region) => region(cellOf, count));
      return Array.from({ length: count }, (_, cell) => join(all.map((cells) => cells[cell] === true)));
    };
  }

  private relation(formula: Formula): Region {
    const [left, right] = pair(formula);
    const onLeft = this.isVariable(left);
    if (formula.args.length > 2 || (!onLeft && !this.isVariable(right))) throw new Refusal('unreadable');
    const end = onLeft ? right : left;
    if (formula.op === '∈') return this.read(end);
    if (formula.op === '=') return this.between(end, end, '[]');
    if (formula.op === '≠') {
      const only = this.between(end, end, '[]');
      return (cellOf, count) => only(cellOf, count).map((inside) => !inside);
    }
    const shape = formula.op === '<' ? '()' : '[]';
    return onLeft ? this.between(undefined, end, shape) : this.between(end, undefined, shape);
  }

  read(formula: Formula): Region {
    const { op, args } = formula;
    const any = (): Region => this.joined(args, (cells) => cells.includes(true));
    const all = (): Region => this.joined(args, (cells) => !cells.includes(false));
    const without = (parts: Formula[]): Region => this.joined(parts, ([kept, removed]) => !!kept && !removed);
    if (isSymbol(formula, 'ℝ')) return this.between(undefined, undefined, '()');
    if (op === '∖') return without(args);
    if (op === '+' && args.length === 2 && isRegion(formula))
      return without([args[0], args[1]?.args[0]] as Formula[]);
    if (isScalar(formula)) return this.between(formula, formula, '[]');
    if (/^[([][)\]]$/.test(op) && args.length === 2) return this.between(args[0], args[1], op);
    if (op === '{}' ? args.every(isScalar) : op === '∪' || op === 'or' || op === 'where') return any();
    if (op === '∩' || op === 'and') return all();
    if (/^[=<≤≠∈]$/.test(op)) return this.relation(formula);
    if (op !== 'list') throw new Refusal('unreadable');
    // "x > 0, x ≠ 1" holds both conditions. "x < 0 and x > 1" cannot, so it lists two parts.
    const [both, either] = [all(), any()];
    return (cellOf, count) => (both(cellOf, count).includes(true) ? both : either)(cellOf, count);
  }
}

/** Nothing where one of them is no set of real numbers. */
export function sameRegion(a: Formula, b: Formula, scalars: Scalars): boolean | undefined {
  const verdict = attempt(() => {
    const readers = [new Reader(), new Reader()] as const;
    const regions = [readers[0].read(a), readers[1].read(b)];
    const [first, second] = readers.map(({ variable }) => variable);
    if (first && second && first !== second) throw new Refusal('unreadable');

    const cuts: Formula[][] = [];
    for (const end of readers.flatMap(({ ends }) => ends)) {
      const same = cuts.find(([cut]) => scalars.equal(cut as Formula, end));
      if (same) same.push(end);
      else cuts.push([end]);
    }
    cuts.sort(([x], [y]) => {
      const order = scalars.order(x as Formula, y as Formula);
      if (order === undefined) throw new Refusal('undefined');
      return order;
    });
    const count = 2 * cuts.length + 1;
    const cellOf = (end: Formula): number =>
      infinity(end) === 0
        ? 2 * cuts.findIndex((cut) => cut.includes(end)) + 1
        : infinity(end) > 0
          ? count
          : -1;
    const [cells, others] = regions.map((region) => region(cellOf, count).join());
    return cells === others;
  });
  return verdict instanceof Refusal ? undefined : verdict;
}

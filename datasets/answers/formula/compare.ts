// Whether a reply's formula is the gold's, whatever its shape.
import {
  isCollection,
  isName,
  lastSide,
  membersOf,
  nameOf,
  withFactorInside,
  withUnknownsJoined,
  withUsualArgument,
} from './forms.ts';
import { isRegion, sameRegion } from './regions.ts';
import type { Scalars } from './scalars.ts';
import { type Formula, isScalar, node, pair, spelling, variablesOf } from './tree.ts';

export class Comparison {
  private readonly scalars: Scalars;
  /** Whether the question names an expression, such as the `a + b` of "Find $a + b$". */
  private readonly isAsked: (formula: Formula) => boolean;

  constructor(scalars: Scalars, isAsked: (formula: Formula) => boolean) {
    this.scalars = scalars;
    this.isAsked = isAsked;
  }

  /** With `ordered`, a bare list must keep the gold's order. */
  same(writtenGold: Formula, writtenReply: Formula, ordered = false): boolean {
    if (spelling(writtenGold) === spelling(writtenReply)) return true;
    const [gold, reply] = [withUnknownsJoined(writtenGold), withUnknownsJoined(writtenReply)];
    const region = isRegion(gold) || isRegion(reply) ? sameRegion(gold, reply, this.scalars) : undefined;
    if (region !== undefined) return region;
    const [wanted, given] = [membersOf(gold), membersOf(reply)];
    // `x = 1, y = 2` and `1, 2` list their values in order, as a tuple does.
    if (gold !== writtenGold && reply.op === 'list' && given.every(isScalar))
      return wanted.length === 1 && this.sameOne(wanted[0] as Formula, node('()', ...given));
    if (reply !== writtenReply && gold.op === 'list' && wanted.every(isScalar))
      return given.length === 1 && this.sameOne(node('()', ...wanted), given[0] as Formula);
    if (ordered && gold.op === 'list' && wanted.every(isScalar))
      return this.inOrder(wanted, given, (a, b) => this.sameOne(a, b));
    return this.inAnyOrder(wanted, given);
  }

  private inOrder(
    wanted: Formula[],
    given: Formula[],
    same = (a: Formula, b: Formula) => this.same(a, b),
  ): boolean {
    return (
      wanted.length === given.length && wanted.every((item, index) => same(item, given[index] as Formula))
    );
  }

  private inAnyOrder(wanted: Formula[], given: Formula[]): boolean {
    const left = [...given];
    return (
      wanted.length === given.length &&
      wanted.every((item) => {
        const written = spelling(item);
        const alike = left.findIndex((other) => spelling(other) === written);
        const index = alike >= 0 ? alike : left.findIndex((other) => this.sameOne(item, other));
        return index >= 0 && left.splice(index, 1);
      })
    );
  }

  /** The value that `x = 2`, `AB = 2` or `\sqrt{12} = 2\sqrt{3}` gives. An unsolved `x^2 = 2` gives none. */
  private valueGiven(equation: Formula): Formula | undefined {
    const [left, value] = [pair(equation)[0], lastSide(equation)];
    const unknowns = variablesOf(left);
    const isSubject = isName(left) || (left.op === '*' && left.args.every(isName)) || this.isAsked(left);
    const isSolved = isSubject && !variablesOf(value).some((name) => unknowns.includes(name));
    return isSolved || this.same(left, value) ? value : undefined;
  }

  private sameEquation(gold: Formula, reply: Formula): boolean {
    const sides = (equation: Formula): [Formula, Formula] => [pair(equation)[0], lastSide(equation)];
    const [[name, value], [givenName, givenValue]] = [sides(gold), sides(reply)];
    if (name.op === '()' && givenName.op === '()' && value.op === '()' && givenValue.op === '()') {
      const each = (names: Formula, values: Formula): Formula[] =>
        values.args.map((item, index) => node('=', names.args[index] ?? names, item));
      return this.inAnyOrder(each(name, value), each(givenName, givenValue));
    }
    // `y`, `y(t)` and `f(t)` all name the function asked for, but `x = 3` and `y = 3` are two lines.
    const namesFunction = [name, givenName].some((side) => side.op === 'symbol' && side.name.includes('('));
    const stem = (side: Formula): string => spelling(side).replace(/_.*|\(.*/, '');
    const isSameName = spelling(name) === spelling(givenName);
    const isRenamed =
      isName(name) &&
      isName(givenName) &&
      ((namesFunction && [name, givenName].some((side) => spelling(side) === 'y')) ||
        (stem(name) === stem(givenName) && [name, givenName].some((side) => spelling(side) === stem(side))));
    if ((isSameName || isRenamed) && this.same(value, givenValue)) return true;
    // `2x = 10` says what `x = 5` does, and has not solved it.
    const isUnsolved = isName(name) && variablesOf(value).length === 0 && !isName(givenValue);
    return !isUnsolved && this.scalars.proportional(sides(gold), sides(reply), false);
  }

  private sameOne(writtenGold: Formula, writtenReply: Formula): boolean {
    const [gold, reply] = [withFactorInside(writtenGold), withFactorInside(writtenReply)];
    if (gold.op === '=' && reply.op === '=')
      return (
        this.sameEquation(gold, reply) || this.sameEquation(withUsualArgument(gold), withUsualArgument(reply))
      );
    if (gold.op === '=' || reply.op === '=') {
      const isSolved = gold.op !== '=' || nameOf(gold) !== undefined || variablesOf(gold).length === 0;
      const value = isSolved && this.valueGiven(gold.op === '=' ? gold : reply);
      return !!value && (gold.op === '=' ? this.same(value, reply) : this.same(gold, value));
    }
    if (gold.op === 'base' || reply.op === 'base') {
      const digits = (formula: Formula): string =>
        spelling(formula.op === 'base' ? pair(formula)[0] : formula);
      return gold.op === reply.op ? spelling(gold) === spelling(reply) : digits(gold) === digits(reply);
    }
    if (gold.op === 'ratio' || reply.op === 'ratio') {
      const shares = (whole: Formula): Formula[] =>
        whole.op === 'ratio' ? whole.args.slice(1).map((part) => node('/', pair(whole)[0], part)) : [whole];
      return this.inOrder(shares(gold), shares(reply));
    }
    if (isScalar(gold) && isScalar(reply)) return this.scalars.equal(gold, reply);
    if (gold.op === 'matrix' && reply.op === '[]')
      return this.inOrder(
        gold.args,
        reply.args.map(({ args }) => node('()', ...args)),
      );
    const isVector = gold.args.length > 2 && /^(?:\(\)|\[\]){2}$/.test(gold.op + reply.op);
    if (gold.op !== reply.op && !isVector) return false;
    if (/^[<≤≠]$/.test(gold.op)) return this.scalars.proportional(pair(gold), pair(reply), gold.op !== '≠');
    if (isCollection(gold)) return this.same(gold, reply);
    const isUnordered = gold.op === 'and' || gold.op === '∪' || gold.op === '∩';
    return isUnordered ? this.inAnyOrder(gold.args, reply.args) : this.inOrder(gold.args, reply.args);
  }
}

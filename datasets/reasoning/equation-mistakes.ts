// The answers that common mistakes give for a linear equation.
import Fraction from 'fraction.js';
import { operate } from '../gym/calculator.ts';
import {
  type Equation,
  isBracket,
  multipliedOut,
  negated,
  numberTerm,
  rootOf,
  type Side,
  scaled,
  type Term,
  total,
  unknownTerm,
} from './equation.ts';
import { commonMultiple } from './fraction-method.ts';
import type { Mistake } from './mistakes.ts';

type Sides = Pick<Equation, 'left' | 'right'>;
type Root = Fraction | undefined;

const MAX_TERMS = 30;

/** The roots when one term is changed, each in turn, and when all that `change` takes are. */
function withChanged({ left, right }: Sides, change: (term: Term) => Side | undefined): Root[] {
  const changed = (only?: Term): Root => {
    const of = (side: Side): Side =>
      side.flatMap((term) => ((only ?? term) === term && change(term)) || term);
    return rootOf({ left: of(left), right: of(right) });
  };
  return [...[...left, ...right].map(changed), changed()];
}

const bothSides = ({ left, right }: Sides, change: (side: Side) => Side): Sides => ({
  left: change(left),
  right: change(right),
});

/** A bracket's factor reaches only one of its terms. */
function partlyMultiplied(equation: Sides, reached: 'slope' | 'constant'): Root[] {
  const part = (term: Term, name: 'slope' | 'constant'): Fraction =>
    name === reached ? term.factor.mul(term[name]) : term[name];
  return withChanged(equation, (term) =>
    isBracket(term) ? [unknownTerm(part(term, 'slope')), numberTerm(part(term, 'constant'))] : undefined,
  );
}

/** The plainest mistakes come first, since the wider searches also find some of their answers. */
export function equationMistakes(equation: Equation): Mistake[] {
  const terms = [...equation.left, ...equation.right];
  if (terms.length > MAX_TERMS) return [];
  const common = new Fraction(terms.reduce((multiple, { factor }) => commonMultiple(multiple, factor.d), 1n));
  const cleared = bothSides(equation, (side) => scaled(side, common));
  const tidy = bothSides(cleared, (side) => [
    unknownTerm(total(side, 'slope')),
    numberTerm(total(side, 'constant')),
  ]);
  const [[a, b], [c, d]] = [tidy.left, tidy.right] as [[Term, Term], [Term, Term]];
  const [slope, rest] = [a.factor.sub(c.factor), d.factor.sub(b.factor)];
  const merged = (side: Side): Side =>
    side[0]?.factor.n ? [unknownTerm(total(side, 'slope').add(total(side, 'constant')))] : side;
  const flip = (term: Term): Side => negated([term]);
  return [
    ['sign_error', () => withChanged(tidy, flip)],
    [
      'distribution_error',
      () => [...partlyMultiplied(equation, 'slope'), ...partlyMultiplied(cleared, 'slope')],
    ],
    // The coefficient is left out, multiplied by, or divided the wrong way round.
    [
      'coefficient_error',
      () => [rest, rest.mul(slope), operate('/', slope, rest), rest.div(slope).div(common).div(common)],
    ],
    // A term leaves one side and never reaches the other, or just one side is multiplied.
    [
      'isolation_error',
      () => [
        rootOf({ left: [a], right: [c, d] }),
        rootOf({ left: [a, b], right: [d] }),
        rootOf({ left: cleared.left, right: equation.right }),
      ],
    ],
    [
      'like_terms_error',
      () => [
        rootOf({ left: merged(tidy.left), right: tidy.right }),
        rootOf({ left: tidy.left, right: merged(tidy.right) }),
      ],
    ],
    ['sign_error', () => withChanged(bothSides(equation, multipliedOut), flip)],
    // In clearing the fractions, a whole number is passed over.
    [
      'distribution_error',
      () =>
        withChanged(equation, (term) =>
          term.factor.d === 1n ? scaled([term], common.inverse()) : undefined,
        ),
    ],
    ['distribution_error', () => partlyMultiplied(equation, 'constant')],
    ['coefficient_error', () => [rest.sub(slope)]],
  ];
}

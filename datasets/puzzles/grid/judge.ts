import type { StepJudge } from '../../gym/credit.ts';
import { withoutSuppositions } from '../suppositions.ts';
import { Agreement } from './agreement.ts';
import { claimsIn } from './claims.ts';
import type { Solved } from './compose.ts';
import { bitOf } from './digits.ts';

/** A line is true if a solution agrees with it and the true lines before. Its share is that of the blanks filled. */
export function gridJudge(solved: Solved): StepJudge {
  const { layout, givens } = solved.grid;
  const agreement = new Agreement(solved);
  const asserted = withoutSuppositions();
  const blanks = givens.filter((given) => !given).length;
  const filled = new Set<number>();
  const known = givens.map((_, cell) => ({ cell, digits: layout.all }));
  return (line) => {
    const claims = claimsIn(asserted(line), layout).filter(
      ({ cell, digits, fills }) => !(fills && givens[cell] && digits === bitOf(givens[cell])),
    );
    if (claims.length === 0) return undefined;
    const isTrue = agreement.allows([...claims, ...known]);
    if (!isTrue) return isTrue ?? undefined;
    for (const { cell, digits, fills } of claims) {
      known[cell] = { cell, digits: digits & (known[cell]?.digits as number) };
      if (fills) filled.add(cell);
    }
    return filled.size / blanks;
  };
}

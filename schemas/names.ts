import { distance } from 'fastest-levenshtein';

const simplify = (name: string): string => name.toLowerCase().replace(/[-_\s]/g, '');

function nearest(name: string, valid: readonly string[]): string | undefined {
  const gap = (other: string): number => distance(simplify(name), simplify(other));
  const best = valid.toSorted((a, b) => gap(a) - gap(b))[0];
  return best !== undefined && gap(best) <= Math.max(2, name.length / 3) ? best : undefined;
}

/** The one wording for a name that does not exist: the nearest valid name, then all of them. */
export function unknownName(kind: string, name: string, valid: readonly string[]): string {
  const guess = nearest(name, valid);
  const hint = guess === undefined ? '' : ` Did you mean "${guess}"?`;
  const choices = valid.length > 0 ? `Choose from: ${valid.join(', ')}.` : 'There are none here.';
  return `Unknown ${kind} "${name}".${hint} ${choices}`;
}

/** Headers match whatever their letter case and the spaces around them. */
export const columnKey = (name: string): string =>
  name
    .replace(/\p{Cc}+/gu, ' ')
    .trim()
    .toWellFormed()
    .toLowerCase()
    .normalize();

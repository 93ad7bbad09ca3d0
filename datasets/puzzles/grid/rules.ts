import { type Cage, cageLabel, cageValue, type Grid } from './grid.ts';

export const cageName = ({ layout }: Pick<Grid, 'layout'>, cage: Cage): string =>
  `${cageLabel(cage)} (${cage.cells.map((cell) => layout.names[cell]).join(' ')})`;

/** The first rule that the filled cells break, in words. */
export function brokenRule(grid: Grid, digits: number[]): string | undefined {
  const { units, names } = grid.layout;
  const at = (cell: number): number => digits[cell] as number;
  for (const { name, cells } of units) {
    let seen = 0;
    for (const cell of cells) {
      if (at(cell) && seen & (1 << at(cell))) return `${name} has ${at(cell)} twice`;
      seen |= 1 << at(cell);
    }
  }
  const sign = grid.signs.find(({ less, more }) => at(more) && at(less) >= at(more));
  if (sign) return `${names[sign.less]} is not less than ${names[sign.more]}`;
  const cage = grid.cages.find(
    ({ cells, operator, target }) => cells.every(at) && cageValue(operator, cells.map(at)) !== target,
  );
  return cage && `the cage ${cageName(grid, cage)} holds ${cage.cells.map(at).join(', ')}`;
}

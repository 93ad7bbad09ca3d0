import type { Random } from '../../../schemas/random.ts';
import type { Layout, Unit } from './grid.ts';

/** Splits the cells into the groups that `linked` joins. */
function groupsOf(cells: number[], linked: (cell: number) => number[]): number[][] {
  const groups: number[][] = [];
  for (const start of cells) {
    if (groups.some((group) => group.includes(start))) continue;
    const group = [start];
    for (const cell of group) for (const other of linked(cell)) if (!group.includes(other)) group.push(other);
    groups.push(group);
  }
  return groups;
}

/** Sets of cells whose digits can trade places and leave a valid sudoku: between two digits, or two lines of one band. */
export function swappableSets({ size, units, unitsOf, box }: Layout, solution: number[]): number[][] {
  const places = new Map(
    units.map((unit) => [
      unit,
      unit.cells.toSorted((a, b) => (solution[a] as number) - (solution[b] as number)),
    ]),
  );
  const placesOf = unitsOf.map((own) => own.map((unit) => places.get(unit) as number[]));
  const rows = units.slice(0, size).map((row) => places.get(row) as number[]);
  const sets: number[][] = [];
  for (let a = 0; a < size; a++) {
    for (let b = a + 1; b < size; b++) {
      const partners = (cell: number): number[] =>
        (placesOf[cell] as number[][]).map((byDigit) => byDigit[solution[cell] === a + 1 ? b : a] as number);
      sets.push(
        ...groupsOf(
          rows.map((byDigit) => byDigit[a] as number),
          partners,
        ),
      );
      for (const [axis, band] of box?.entries() ?? []) {
        if (Math.floor(a / band) !== Math.floor(b / band)) continue;
        const [first, second] = [units[axis * size + a] as Unit, units[axis * size + b] as Unit];
        const across = (cell: number): number[] => {
          const [own, other] = first.cells.includes(cell) ? [first, second] : [second, first];
          return [
            other.cells[own.cells.indexOf(cell)],
            places.get(other)?.[(solution[cell] as number) - 1],
          ] as number[];
        };
        sets.push(...groupsOf(first.cells, across));
      }
    }
  }
  return sets.sort((a, b) => a.length - b.length);
}

/** The cells in a random order that starts with one of each set, since a puzzle with one solution gives one of each. */
export function neededFirst(random: Random, cells: number[], sets: number[][]): number[] {
  const isFirst = cells.map(() => false);
  for (const set of sets) if (!set.some((cell) => isFirst[cell])) isFirst[random.pick(set)] = true;
  const order = random.shuffle(cells);
  return [...order.filter((cell) => isFirst[cell]), ...order.filter((cell) => !isFirst[cell])];
}

// Plain solvers that share nothing with the tasks. They read a problem's `data` and try everything.

export const range = (count: number) => Array.from({ length: count }, (_, index) => index);
export const digitsIn = (text: string) => (text.match(/\d+/g) ?? []).map(Number);

export class PlainGrid {
  size: number;
  givens: number[];
  units = new Map<string, number[]>();
  peers: number[][];
  signs: number[][];
  cages: { cells: number[]; sign: string; target: number }[];

  constructor(task: string, data) {
    const size = Math.sqrt((data.puzzle ?? data.solution).length);
    this.size = size;
    const cells = range(size * size);
    this.givens = cells.map((cell) => Number(data.puzzle?.[cell]) || 0);
    const [high, wide] = size === 9 ? [3, 3] : [2, size / 2];
    for (const cell of cells) {
      const [row, column] = [Math.floor(cell / size), cell % size];
      const box = Math.floor(row / high) * (size / wide) + Math.floor(column / wide);
      const names = [
        `row ${row + 1}`,
        `column ${column + 1}`,
        ...(task === 'sudoku' ? [`box ${box + 1}`] : []),
      ];
      for (const name of names) this.units.set(name, [...(this.units.get(name) ?? []), cell]);
    }
    const units = [...this.units.values()];
    this.peers = cells.map((cell) =>
      cells.filter(
        (other) => other !== cell && units.some((unit) => unit.includes(cell) && unit.includes(other)),
      ),
    );
    this.signs = (data.signs?.split(', ') ?? []).map((sign) =>
      sign.includes('<') ? this.cellsIn(sign) : this.cellsIn(sign).reverse(),
    );
    this.cages = (data.cages?.split('\n') ?? []).map((cage) => ({
      cells: this.cellsIn(cage),
      sign: /^\d+(.)/.exec(cage)[1],
      target: Number.parseInt(cage, 10),
    }));
  }

  cellsIn(text: string) {
    return [...text.matchAll(/r(\d)c(\d)/g)].map(
      ([, row, column]) => (Number(row) - 1) * this.size + Number(column) - 1,
    );
  }

  /** Every way to fill a cage from the candidates. */
  fillings({ cells, sign, target }, candidates: number[][]) {
    let ways: number[][] = [[]];
    for (const cell of cells)
      ways = ways.flatMap((way) =>
        candidates[cell]
          .filter((digit) =>
            way.every((other, at) => other !== digit || !this.peers[cell].includes(cells[at])),
          )
          .map((digit) => [...way, digit]),
      );
    return ways.filter((way) => {
      if (sign === '-') return Math.abs(way[0] - way[1]) === target;
      if (sign === '÷') return way[0] === way[1] * target || way[1] === way[0] * target;
      return way.reduce((a, b) => (sign === '×' ? a * b : a + b)) === target;
    });
  }

  start() {
    const all = range(this.size).map((digit) => digit + 1);
    return this.givens.map((given, cell) =>
      given ? [given] : all.filter((digit) => this.peers[cell].every((peer) => this.givens[peer] !== digit)),
    );
  }

  /** Strikes what filled cells, signs and cages rule out, and with `hidden` also places digits that have one cell left. */
  narrow(candidates: number[][], hidden: boolean) {
    for (let changed = true; changed; ) {
      changed = false;
      const keep = (cell: number, test: (digit: number) => boolean) => {
        if (candidates[cell].every(test)) return;
        candidates[cell] = candidates[cell].filter(test);
        changed = true;
      };
      for (const [cell, [only, other]] of candidates.entries())
        if (only && !other) for (const peer of this.peers[cell]) keep(peer, (digit) => digit !== only);
      for (const [less, more] of this.signs) {
        keep(less, (digit) => candidates[more].some((other) => digit < other));
        keep(more, (digit) => candidates[less].some((other) => digit > other));
      }
      for (const cage of changed ? [] : this.cages) {
        const ways = this.fillings(cage, candidates);
        for (const [at, cell] of cage.cells.entries())
          keep(cell, (digit) => ways.some((way) => way[at] === digit));
      }
      for (const unit of hidden && !changed ? this.units.values() : []) {
        for (let digit = 1; digit <= this.size; digit++) {
          const places = unit.filter((cell) => candidates[cell].includes(digit));
          if (places.length < 2) keep(places[0] ?? unit[0], (other) => places.length > 0 && other === digit);
        }
      }
      if (candidates.some(({ length }) => length === 0)) return false;
    }
    return true;
  }

  /** Up to `most` solutions, row by row. */
  solutions(most = 2, candidates = this.start()): string[] {
    if (!this.narrow(candidates, true)) return [];
    const [cell] = range(candidates.length)
      .filter((at) => candidates[at].length > 1)
      .sort((a, b) => candidates[a].length - candidates[b].length);
    if (cell === undefined) return [candidates.join('')];
    const found: string[] = [];
    for (const digit of candidates[cell])
      if (found.length < most)
        found.push(...this.solutions(most - found.length, candidates.with(cell, [digit])));
    return found;
  }

  yieldsTo(hidden: boolean) {
    const candidates = this.start();
    return this.narrow(candidates, hidden) && candidates.every(({ length }) => length === 1);
  }
}

/** Our own text as JavaScript, whose precedence is the usual one. */
export const calculated = (expression: string): number => new Function(`return ${expression}`)();
export const isNear = (a: number, b: number) => Math.abs(a - b) < 1e-9;

/** Whether the numbers can make the target, by joining any two in any way. */
export function canMake(numbers: number[], target: number, useAll = true): boolean {
  if ((numbers.length === 1 || !useAll) && numbers.some((number) => isNear(number, target))) return true;
  return numbers.some((a, first) =>
    numbers.some((b, second) => {
      const rest = numbers.filter((_, at) => at !== first && at !== second);
      return (
        first !== second &&
        [a + b, a - b, a * b, a / b].some(
          (value) => Number.isFinite(value) && canMake([...rest, value], target, useAll),
        )
      );
    }),
  );
}

export class PlainIsland {
  names: string[];
  /** For each statement: its speaker, and whether it is true under some roles. */
  sayings: { speaker: number; isTrue: (roles: boolean[]) => boolean }[];
  worlds: boolean[][];

  constructor(puzzle: string) {
    const lines = puzzle.split('\n').map((line) => /^(\w+) says "(.*)"\.$/.exec(line));
    this.names = [...new Set([...lines.map((line) => line[1]), ...(puzzle.match(/\w+(?= is a)/g) ?? [])])];
    this.sayings = lines.map(([, speaker, words]) => {
      const code = words
        .replaceAll('I am', `${speaker} is`)
        .replace(
          /(\w+) is a (\w+)/g,
          (_, name, role) => `${role === 'knave' ? '!' : ''}roles[${this.names.indexOf(name)}]`,
        )
        .replaceAll(' if and only if ', ' === ')
        .replace(/it is not the case that |if /gi, '!')
        .replace(/ then | or /g, ' || ')
        .replaceAll(' and ', ' && ');
      return {
        speaker: this.names.indexOf(speaker),
        isTrue: new Function('roles', `return ${code}`) as never,
      };
    });
    this.worlds = range(2 ** this.names.length).map((world) =>
      this.names.map((_, person) => Boolean(world & (1 << person))),
    );
  }

  solutions(sayings = this.sayings) {
    return this.worlds.filter((roles) =>
      sayings.every(({ speaker, isTrue }) => isTrue(roles) === roles[speaker]),
    );
  }

  text(roles: boolean[]) {
    return this.names.map((name, person) => `${name} is a ${roles[person] ? 'knight' : 'knave'}`).join(', ');
  }
}

// Checks each step of a trace, and the reason that it states, with the plain solvers.
import assert from 'node:assert/strict';
import { calculated, digitsIn, isNear, type PlainGrid, type PlainIsland, range } from './puzzle-solvers.ts';

const sorted = (items) => [...new Set(items)].sort();
const within = (items, allowed) => items.every((item) => allowed.includes(item));

export function checkGridTrace(grid: PlainGrid, trace) {
  const candidates = grid.start();
  const digits = [...grid.givens];
  const unit = (name: string) => grid.units.get(name.toLowerCase());
  const places = (cells: number[], digit: number) => cells.filter((cell) => candidates[cell].includes(digit));
  const withOnly = (cell: number, digit: number) => candidates.with(cell, [digit]);

  /** Each form of reason, with what must hold for it and for the candidates that the step takes away. */
  const reasons: [RegExp, (match: string[], gone: number[][], cell: number, digit: number) => boolean][] = [
    [
      /^(?:(?:Row|Column|Box) \d has|.* ruled out above).*/,
      ([text], gone, cell, digit) => {
        const parts = text.split('; ').map((part) => /^(?:(\w+ \d) has )?(.*?)(?: for r.c.)?$/.exec(part));
        const isShown = parts.every(
          ([, name, list]) =>
            !name ||
            (unit(name).includes(cell) &&
              within(
                digitsIn(list),
                unit(name).map((at) => digits[at]),
              )),
        );
        return (
          gone.length === 0 &&
          isShown &&
          sorted([digit, ...parts.flatMap(([, , list]) => digitsIn(list))]).length === grid.size
        );
      },
    ],
    [
      /^In (\w+ \d), (\d) cannot go in (.*)/,
      ([, name, named, others], _, cell, digit) =>
        Number(named) === digit &&
        `${places(unit(name), digit)}` === `${cell}` &&
        `${unit(name).filter((at) => !digits[at] && at !== cell)}` === `${grid.cellsIn(others)}`,
    ],
    [
      /^(r.c.) ([<>]) (r.c.), which is (at most |at least |)(\d)$/,
      ([text, , sign, , limit, bound], gone) => {
        const [own, other] = grid.cellsIn(text);
        const isClue = grid.signs.some(
          (pair) => `${pair}` === `${sign === '<' ? [own, other] : [other, own]}`,
        );
        const actual = sign === '<' ? Math.max(...candidates[other]) : Math.min(...candidates[other]);
        const isBound = limit ? actual === Number(bound) : digits[other] === Number(bound);
        return (
          isClue &&
          isBound &&
          gone.every(([cell, digit]) => cell === own && (sign === '<' ? digit >= actual : digit <= actual))
        );
      },
    ],
    [
      /cage \S+ (\(.*?\)) (.*)/,
      ([, cells, claim], gone) => {
        const cage = grid.cages.find((cage) => `${cage.cells}` === `${grid.cellsIn(cells)}`);
        const ways = grid.fillings(cage, candidates);
        const named = sorted((claim.match(/[({].*?[)}]/g) ?? []).map((list) => `${digitsIn(list)}`));
        const actual = sorted(ways.map((way) => `${claim.includes('{') ? way.toSorted() : way}`));
        const limits = [...claim.matchAll(/([\d, or]+) in (r.c.)/g)];
        const isWithin = limits.every(([, list, cell]) =>
          ways.every((way) => digitsIn(list).includes(way[cage.cells.indexOf(grid.cellsIn(cell)[0])])),
        );
        const isUnused = ([cell, digit]: number[]) =>
          cage.cells.includes(cell) && ways.every((way) => way[cage.cells.indexOf(cell)] !== digit);
        return (named.length === 0 || `${named}` === `${actual}`) && isWithin && gone.every(isUnused);
      },
    ],
    [
      /^In (\w+ \d), (\d) can go only where it meets (\w+ \d)$/,
      ([, from, named, to], gone) =>
        within(places(unit(from), Number(named)), unit(to)) &&
        gone.every(
          ([cell, digit]) => digit === Number(named) && unit(to).includes(cell) && !unit(from).includes(cell),
        ),
    ],
    [
      /^In (\w+ \d), (.*) can hold only (.*) between them$/,
      ([, name, list, held], gone) => {
        const [cells, set] = [grid.cellsIn(list), digitsIn(held)];
        const isClosed =
          cells.length === set.length &&
          within(cells, unit(name)) &&
          cells.every((cell) => within(candidates[cell], set));
        return (
          isClosed &&
          gone.every(
            ([cell, digit]) => set.includes(digit) && unit(name).includes(cell) && !cells.includes(cell),
          )
        );
      },
    ],
    [
      /^In (\w+ \d), (.*) can go only in (r.c.*)/,
      ([, name, held, list], gone) => {
        const [cells, set] = [grid.cellsIn(list), digitsIn(held)];
        const isClosed =
          cells.length === set.length && set.every((digit) => within(places(unit(name), digit), cells));
        return isClosed && gone.every(([cell, digit]) => cells.includes(cell) && !set.includes(digit));
      },
    ],
    [
      /^In (row|column)s (.*), (\d) can go only in (row|column)s (.*)/,
      ([, kind, lines, named, across, covers], gone) => {
        const [base, cover] = [
          digitsIn(lines).flatMap((at) => unit(`${kind} ${at}`)),
          digitsIn(covers).flatMap((at) => unit(`${across} ${at}`)),
        ];
        return (
          base.length === cover.length &&
          within(places(base, Number(named)), cover) &&
          gone.every(
            ([cell, digit]) => digit === Number(named) && cover.includes(cell) && !base.includes(cell),
          )
        );
      },
    ],
    [
      /^(.*); the first sees the other two, which puts (\d) in/,
      ([, cells, named], gone) => {
        const [pivot, ...wings] = grid.cellsIn(cells);
        const isStated = [...cells.matchAll(/(r.c.) is (\d) or (\d)/g)].every(
          ([, cell, a, b]) => `${candidates[grid.cellsIn(cell)[0]]}` === `${a},${b}`,
        );
        const forces = (digit: number) =>
          wings.some((wing) => `${candidates[wing].filter((other) => other !== digit)}` === named);
        return (
          isStated &&
          within(wings, grid.peers[pivot]) &&
          candidates[pivot].every(forces) &&
          gone.every(([cell, digit]) => digit === Number(named) && within(wings, grid.peers[cell]))
        );
      },
    ],
    [
      /^If (r.c.) were (\d), then (.*)\. That is a contradiction$/,
      ([, name, named, chain], gone) => {
        const [cell] = grid.cellsIn(name);
        return (
          `${gone}` === `${cell},${named}` &&
          !grid.narrow(withOnly(cell, Number(named)), true) &&
          (grid.signs.length + grid.cages.length > 0 || chainHolds(cell, Number(named), chain))
        );
      },
    ],
    [
      /^A full search finds/,
      (_, gone) => gone.every(([cell, digit]) => grid.solutions(1, withOnly(cell, digit)).length === 0),
    ],
    [
      /^There are solutions with (\d) and with (\d)/,
      ([, ...both], _, cell) =>
        both.every((digit) => grid.solutions(1, withOnly(cell, Number(digit))).length > 0),
    ],
  ];

  function fill(marks: number[][], cell: number, digit: number) {
    marks[cell] = [digit];
    for (const peer of grid.peers[cell]) marks[peer] = marks[peer].filter((other) => other !== digit);
  }

  /** In a sudoku, the links of a trial are singles that follow from each other and nothing else. */
  function chainHolds(first: number, supposed: number, chain: string) {
    const marks = [...candidates];
    fill(marks, first, supposed);
    for (const [link, value, kind] of chain.matchAll(/r.c. = (\d) \((\w+)/g)) {
      const [[cell], digit] = [grid.cellsIn(link), Number(value)];
      const isAlone = (cells: number[]) => `${cells.filter((at) => marks[at].includes(digit))}` === `${cell}`;
      if (kind === 'naked' ? `${marks[cell]}` !== value : ![...grid.units.values()].some(isAlone))
        return false;
      fill(marks, cell, digit);
    }
    const [, name, digit] = /(\w+ \d) would have no place for (\d)$/.exec(chain) ?? [];
    return name
      ? unit(name).every((cell) => !marks[cell].includes(Number(digit)))
      : marks[grid.cellsIn(chain).at(-1)].length === 0;
  }

  for (const { explanation, before, after, value, operation } of trace) {
    const [, because, conclusion] = /^(.*), so (.*)\.$/.exec(explanation);
    const [cell] = grid.cellsIn(conclusion);
    const gone =
      operation === 'place'
        ? candidates[cell].filter((digit) => digit !== Number(value)).map((digit) => [cell, digit])
        : conclusion
            .split('; ')
            .flatMap((part) =>
              grid
                .cellsIn(part)
                .flatMap((at) => digitsIn(part.split(' not ')[1]).map((digit) => [at, digit])),
            );
    const state = (text: string) =>
      text.replace(/(r.c.):\d*/g, (_, name) => `${name}:${candidates[grid.cellsIn(name)[0]].join('')}`);
    assert.equal(before, state(before), explanation);
    const [pattern, holds] = reasons.find(([pattern]) => pattern.test(because)) ?? assert.fail(explanation);
    assert.ok(holds(pattern.exec(because), gone, cell, Number(value)), explanation);
    for (const [at, digit] of gone) candidates[at] = candidates[at].filter((other) => other !== digit);
    if (operation === 'place') {
      assert.equal(conclusion.replaceAll(' ', ''), after);
      assert.deepEqual(candidates[cell], [Number(value)], explanation);
      digits[cell] = Number(value);
      fill(candidates, cell, digits[cell]);
    } else assert.equal(after, state(after), explanation);
  }
  return digits.join('');
}

export function checkCountdownTrace({ numbers, target, use_all }, trace) {
  const values = (text: string) => text.split(', ').map(calculated);
  let pool = numbers;
  for (const { explanation, before, after, value, refs } of trace) {
    const [, left, operator, right, result] = /^(\S+) (.) (\S+) = (\S+),/.exec(explanation);
    assert.deepEqual(values(before), pool);
    assert.ok(
      result === value && isNear(calculated(`${left} ${operator} ${right}`), calculated(result)),
      explanation,
    );
    assert.ok(refs.every((ref) => [left, right].map(calculated).includes(calculated(trace[ref].value))));
    for (const operand of [left, right].map(calculated)) {
      assert.ok(pool.includes(operand), explanation);
      pool = pool.toSpliced(pool.indexOf(operand), 1);
    }
    assert.deepEqual(sorted(values(after)), sorted([...pool, calculated(result)]));
    pool = values(after);
  }
  assert.ok(pool.at(-1) === target && (pool.length === 1 || !use_all));
}

/** Each step must follow from the statements that it names and the steps that it refers to, and from nothing else. */
export function checkKnightsTrace(island: PlainIsland, trace) {
  const found = trace
    .map(({ explanation }) => /so (\w+) is a (\w+)\.$/.exec(explanation))
    .map(([, name, role]) => [island.names.indexOf(name), role === 'knight']);
  for (const [index, { explanation, refs, rule }] of trace.entries()) {
    const named = island.sayings.filter(({ speaker }) =>
      explanation.includes(`${island.names[speaker]}'s statement`),
    );
    const agrees = (roles: boolean[]) => refs.every((ref) => roles[found[ref][0]] === found[ref][1]);
    const worlds = island.solutions(named.length > 0 ? named : island.sayings).filter(agrees);
    const [person, isKnight] = found[index];
    assert.deepEqual(
      sorted(worlds.map((roles) => roles[person])),
      rule === 'choice' ? [false, true] : [isKnight],
      explanation,
    );
    const [, truth] = /" is (true|false)/.exec(explanation) ?? [];
    if (truth && named.length === 1)
      assert.ok(
        worlds.every((roles) => String(named[0].isTrue(roles)) === truth),
        explanation,
      );
    const facts = [...explanation.replace(/".*"|, so .*/g, '').matchAll(/(\w+) is a (knight|knave)/g)];
    for (const [, name, role] of facts)
      assert.ok(
        refs.some((ref) => `${found[ref]}` === `${island.names.indexOf(name)},${role === 'knight'}`),
        explanation,
      );
  }
  return range(island.names.length).map((person) => found.find(([other]) => other === person)[1]);
}

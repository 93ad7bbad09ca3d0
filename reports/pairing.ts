import { basisChanges } from '../schemas/changes.ts';
import type { Manifest, ResultSummary, StageRecord } from '../schemas/manifest.ts';

/** A run, or one model of it. */
export interface Side {
  run: Manifest;
  model?: string;
}

/** The results of one model on one task, in one score stage. */
export type Cell = Pick<ResultSummary, 'stage' | 'task' | 'model' | 'provider'>;

export interface Pairing {
  pairs: [a: Cell, b: Cell][];
  unpaired: (Cell & { side: 'a' | 'b' })[];
}

const cellsOf = ({ run, model }: Side): Cell[] =>
  run.results
    .filter((result) => model === undefined || result.model === model)
    .map(({ stage, task, model, provider }) => ({ stage, task, model, provider }));

/** Matches cells by task, model and stage. A name may differ where no other cell could be meant, or is scored alike. */
export function pairCells(a: Side, b: Side): Pairing {
  const [left, right] = [new Set(cellsOf(a)), new Set(cellsOf(b))];
  const isOneModel = (cells: Set<Cell>): boolean => new Set([...cells].map((cell) => cell.model)).size === 1;
  const byName: (keyof Cell)[] = isOneModel(left) && isOneModel(right) ? ['task'] : ['task', 'model'];
  const pairs: Pairing['pairs'] = [];
  const likenesses: ((one: Cell, other: Cell) => boolean)[] = [
    (one, other) => one.stage === other.stage,
    () => true,
    (one, other) => scoringChanges(a.run, b.run, [one, other]).length === 0,
  ];
  for (const isLike of likenesses) {
    const fit = (one: Cell, other: Cell): boolean =>
      byName.every((key) => one[key] === other[key]) && isLike(one, other);
    for (const cell of left) {
      const [match, ...rivals] = [...right].filter((other) => fit(cell, other));
      if (!match || rivals.length > 0 || [...left].filter((one) => fit(one, match)).length > 1) continue;
      pairs.push([cell, match]);
      left.delete(cell);
      right.delete(match);
    }
  }
  const rest = (cells: Set<Cell>, side: 'a' | 'b'): Pairing['unpaired'] =>
    [...cells].map((cell) => ({ ...cell, side }));
  return { pairs, unpaired: [...rest(left, 'a'), ...rest(right, 'b')] };
}

const stageOf = ({ stages }: Manifest, name: string): StageRecord =>
  stages.find((stage) => stage.name === name) as StageRecord;

/** What differs between the scorers and judges behind two cells. Their rewards then measure different things. */
export function scoringChanges(a: Manifest, b: Manifest, [left, right]: [Cell, Cell]): string[] {
  // A stage can score several tasks, and what it has for one changes no other's scores.
  return basisChanges(stageOf(a, left.stage), stageOf(b, right.stage)).filter((name) =>
    name.endsWith(` of "${left.task}"`),
  );
}

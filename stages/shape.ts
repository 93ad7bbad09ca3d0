import { type Columns, mergeColumns } from '../schemas/columns.ts';
import { settingError } from '../schemas/errors.ts';
import { unknownName } from '../schemas/names.ts';
import { columnsFor, EPISODE_COLUMNS, type RowKind } from '../schemas/rows.ts';
import { sqlMistake } from '../store/database.ts';
import { emptyRelation } from '../store/sql.ts';
import type { Input, Shape, StageContext } from './stage.ts';

/** From the least that a row can be to the most. */
const KINDS: RowKind[] = ['table', 'problems', 'rollouts', 'results'];

const REMEDIES: Partial<Record<RowKind, string>> = {
  table: 'Keep every column in its query, as in "select *, ...".',
  problems: 'Put a rollout stage between them.',
  rollouts: 'Put a score stage between them.',
};

export const isAtLeast = (kind: RowKind, least: RowKind): boolean =>
  KINDS.indexOf(kind) >= KINDS.indexOf(least);

/** The richest kind of row that these columns make up. */
export function kindOf(columns: Columns): RowKind {
  return KINDS.findLast((kind) => Object.keys(columnsFor(kind)).every((name) => name in columns)) ?? 'table';
}

export function mergeShapes(inputs: readonly Input[]): Shape {
  return {
    kind: KINDS.find((kind) => inputs.some((input) => input.kind === kind)) ?? 'table',
    columns: mergeColumns(inputs.map((input) => input.columns)),
    origins: Object.assign({}, ...inputs.map((input) => input.origins)),
    repeats: inputs.some((input) => input.repeats),
    isOneEach: inputs.length === 1 && inputs[0]?.isOneEach,
    scoreColumns: inputs.flatMap((input) => input.scoreColumns ?? []),
    replySchemas: inputs.every((input) => input.replySchemas)
      ? inputs.flatMap((input) => input.replySchemas ?? [])
      : undefined,
  };
}

/** The shape of a stage's inputs together, each of which must hold at least `least`. */
export function inputShape({ inputs }: StageContext, least: RowKind): Shape {
  const short = inputs.find((input) => !isAtLeast(input.kind, least));
  if (short) {
    const held = short.kind === 'table' ? 'a plain table' : short.kind;
    throw settingError(
      ['from'],
      `This stage needs ${least}, and "${short.name}" holds ${held}. ${REMEDIES[short.kind]}`,
    );
  }
  return mergeShapes(inputs);
}

/** Rows that pass through a stage must all be of one kind, or some would gain empty replies and scores. */
export function uniformShape(context: StageContext, least: RowKind): Shape {
  const [first] = context.inputs;
  const other = context.inputs.find((input) => input.kind !== first?.kind);
  if (first && other) {
    throw settingError(
      ['from'],
      `"${first.name}" holds ${first.kind} and "${other.name}" ${other.kind}. Give stages of one kind.`,
    );
  }
  return inputShape(context, least);
}

/** The columns of `kind`, then those that users added. */
export function columnsAs(kind: RowKind, shape: Shape): Columns {
  const ours = { ...columnsFor('results'), ...EPISODE_COLUMNS };
  const added = Object.entries(shape.columns).filter(
    ([name]) => !Object.hasOwn(ours, name) && !shape.scoreColumns?.includes(name),
  );
  return { ...columnsFor(kind), ...Object.fromEntries(added) };
}

/** The origins whose tasks take several turns. */
export const episodicOrigins = ({ origins }: Shape): Shape['origins'] =>
  Object.fromEntries(Object.entries(origins).filter(([, { task }]) => task.environment));

/** What belongs to a row's `origin`. Only a query that rewrote that column can name another. */
export function ofOrigin<Value>(byOrigin: Record<string, Value>, origin: string): Value {
  if (Object.hasOwn(byOrigin, origin)) return byOrigin[origin] as Value;
  throw settingError(
    ['from'],
    `${unknownName('origin', origin, Object.keys(byOrigin))} Leave that column as it is.`,
  );
}

/** Binds a user's SQL against empty tables, which finds its mistakes and its columns. */
export async function describeQuery(
  context: StageContext,
  query: (empty: (columns: Columns) => string) => string,
): Promise<Columns> {
  const database = await context.sealedDatabase();
  try {
    return await database.session((session) => session.describe(`(${query(emptyRelation)})`));
  } catch (error) {
    const mistake = sqlMistake(error);
    if (/^Permission Error/.test(mistake.message)) {
      mistake.message =
        'A file read inside SQL could change unseen. List it under an sql stage\'s "files", and use that name.';
    }
    throw mistake;
  }
}

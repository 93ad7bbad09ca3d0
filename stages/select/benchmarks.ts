import { UsageError } from '../../schemas/errors.ts';
import { columnKey, unknownName } from '../../schemas/names.ts';
import { cellOf } from '../../store/files/file-row.ts';
import type { DataFile } from '../../store/files/find.ts';
import { readFiles } from '../../store/files/read.ts';
import type { ShardSet, Shards } from '../../store/shards.ts';
import type { Input } from '../stage.ts';
import { learnReading, textsIn, varyingText } from './texts.ts';

export interface BenchmarkText {
  text: string;
  /** Where a user finds it. */
  place: string;
  /** Texts of one column may share an instruction. */
  column: string;
  /** Only the whole of it is a match. */
  isFormulaic?: boolean;
}

/** They tell a table's header from a title above it. */
const USUAL_COLUMNS = ['question', 'prompt', 'problem', 'text', 'instruction', 'input', 'query', 'answer'];

/** A longer line is a passage, and the question after it may be one that many passages share. */
const HEADING_LENGTH = 50;

/** A number, a date, an id or a one-word answer is no problem's text. */
const NO_TEXT = /^(?:[\w.:-]*|[\d\s.,$%]*)$/;

function textsOf(
  cells: Record<string, unknown>,
  columns: readonly string[] | undefined,
  source: string,
  place: string,
): BenchmarkText[] {
  return (columns ?? Object.keys(cells)).flatMap((column) =>
    textsIn(cellOf(cells, column))
      .filter((text) => !NO_TEXT.test(text.trim()))
      .map((text) => ({ text, place, column: `${source} ${column}` })),
  );
}

function checked(texts: BenchmarkText[], name: string): BenchmarkText[] {
  if (texts.length > 0) return texts;
  throw new UsageError(
    `There is no text in ${name}, so nothing would be checked against it. Give a benchmark that holds questions.`,
  );
}

/** Every text in a file. A row that cannot be read stops the run, since its question would leak. */
export async function readBenchmarkFile(
  file: DataFile,
  named: readonly string[] | undefined,
): Promise<BenchmarkText[]> {
  const columns = named?.map(columnKey);
  const options = { required: columns ?? [], used: columns ?? USUAL_COLUMNS, decimal: 'point' } as const;
  const texts: BenchmarkText[] = [];
  let header: string[] | undefined;
  for await (const rows of readFiles([file], options, 'Correct "columns".')) {
    for (const { cells, fault, place } of rows) {
      if (!cells) throw new UsageError(`${place}: ${fault}`);
      header ??= Object.keys(cells);
      for (const text of textsOf(cells, columns, file.name, place)) texts.push(text);
    }
  }
  // A table may have no header, and then its first question was taken for one.
  const first =
    file.format === 'table' && !columns ? textsOf({ header }, undefined, file.name, file.name) : [];
  return checked(texts, file.name).concat(first);
}

export function checkStageColumns({ columns }: Input, named: readonly string[] = []): void {
  const missing = named.find((column) => !Object.hasOwn(columns, column));
  if (missing !== undefined) throw new UsageError(unknownName('column', missing, Object.keys(columns)));
}

/** What varies between a stage's problems, or every text in a plain table or in the named columns. */
export async function readBenchmarkStage(
  stage: Input,
  set: ShardSet,
  named: readonly string[] | undefined,
  shards: Shards,
): Promise<BenchmarkText[]> {
  const name = `the stage "${stage.name}"`;
  const reading = named || stage.kind === 'table' ? undefined : await learnReading([set], stage, shards);
  const texts: BenchmarkText[] = [];
  for (const shard of set.shards) {
    const rows = shards.relation({ ...set, shards: [shard] });
    if (reading) {
      const problems = await shards.read<{ origin: string; id: string; text: string; isFormulaic: boolean }>(
        `select distinct origin, problem_id as id, ${reading.sql} as text, difficulty is not null as "isFormulaic" from ${rows} order by all`,
      );
      for (const { origin, id, text, isFormulaic } of problems) {
        const own = varyingText(reading, origin, text);
        const found = { place: `problem ${id} of ${stage.name}`, column: origin, isFormulaic };
        texts.push({ ...found, text: own });
        // A short question under a heading of its own.
        const [heading, question = '', more] = own.trim().split(/\n+/);
        if (
          !isFormulaic &&
          more === undefined &&
          /[?？]$/.test(question) &&
          (heading?.length ?? 0) < HEADING_LENGTH
        )
          texts.push({ ...found, text: question, isFormulaic: true });
      }
    } else {
      for (const cells of await shards.read<Record<string, unknown>>(`select * from ${rows}`))
        texts.push(...textsOf(cells, named, name, stage.name));
    }
  }
  return checked(
    texts.filter(({ text }) => text.trim() !== ''),
    name,
  );
}

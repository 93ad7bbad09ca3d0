import { hash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { z } from 'zod';
import { messageOf } from '../../schemas/errors.ts';
import { canonicalJson, contentId } from '../../schemas/hash.ts';
import type { Options } from '../../schemas/options.ts';
import { Dropped } from '../../schemas/set-aside.ts';
import { type Fingerprint, sourceColumns, type Task } from '../../schemas/task.ts';
import { preview } from '../../schemas/text.ts';
import { check } from '../../schemas/validate.ts';
import { fitCell } from '../load/fit-cell.ts';
import { contentOf, type ProblemContent, type ProblemSetup, problemId, promptOf } from './problems.ts';

/** Why a row of a file is no problem. It reaches the main thread as a plain object. */
export class BadRow {
  constructor(
    readonly reason: string,
    readonly detail: string,
  ) {}
}

export interface ReadSetup extends ProblemSetup {
  /** `load` wants whole problems. `score` wants only their data, and `compare` also the id that gathers a group. */
  purpose: 'load' | 'score' | 'compare';
  /** The rows hold the fields of `data` itself, as a task's examples and exported problems do. */
  asData?: boolean;
}

/** The two digests find duplicates and conflicts within one load, and are never stored. */
export type ReadProblem = ProblemContent & { questionId: string; answerId: number; groupId?: string };

function checkRow(schema: z.ZodType<Options>, row: Options): Options | BadRow {
  const checked = check(schema, row);
  if (!checked.faults) return checked.value;
  const { path, message } = checked.faults[0] ?? { path: [], message: '' };
  const column = String(path[0] ?? 'row');
  const cell = row[column];
  if (path.length === 1 && cell === undefined) return new BadRow(`blank ${column}`, '');
  const shown =
    typeof cell === 'string' ? `"${preview(cell, 60)}". ` : path.length > 1 ? `${path.join('.')}: ` : '';
  const remedy =
    typeof cell === 'string' && /^Expected a (?:list|map)/.test(message) ? ' Write it as JSON.' : '';
  return new BadRow(`unreadable ${column}`, `${shown}${message}${remedy}`);
}

/** Every cell that is not blank, as text, so that a row is the same in every format. */
function asTexts(cells: Options): Options {
  const texts = Object.entries(cells).map(([name, cell]) => [
    name,
    cell === null ? '' : typeof cell === 'object' ? JSON.stringify(cell) : String(cell),
  ]);
  return Object.fromEntries(texts.filter(([name, text]) => name !== '' && text?.trim() !== ''));
}

const rowSchemas = new WeakMap<Task, z.ZodType<Options>>();

function dataOf(task: Task, setup: ReadSetup, cells: Options): Options | BadRow {
  if (setup.asData) return checkRow(task.data, cells);
  const { source } = task;
  const fields = sourceColumns(task);
  const given: Options = {};
  for (const name in fields) given[name] = fitCell(fields[name] as z.ZodType, cells[name]);
  if (!source) return checkRow(task.data, given);
  if (!rowSchemas.has(task)) rowSchemas.set(task, z.object(fields));
  const row = checkRow(rowSchemas.get(task) as z.ZodType<Options>, given);
  if (row instanceof BadRow) return row;
  const whole = source.named ? { ...asTexts(cells), ...row } : row;
  const blank = source.named?.(setup.promptOptions).find((name) => !Object.hasOwn(whole, name));
  if (blank !== undefined) return new BadRow(`blank ${blank}`, '');
  try {
    const data = source.read(whole, setup.problemOptions);
    return data instanceof Dropped ? new BadRow(String(data.reason), '') : checkRow(task.data, data);
  } catch (error) {
    return new BadRow('refused by the task', messageOf(error));
  }
}

/** Turns the cells of a user's file into a problem, or says what is wrong with them. */
export function read(task: Task, setup: ReadSetup, cells: Options): ReadProblem | BadRow {
  const data = dataOf(task, setup, cells);
  if (data instanceof BadRow) return data;
  if (setup.purpose !== 'load') {
    const id = setup.purpose === 'compare' ? problemId(task, data) : '';
    return { problem_id: id, messages: [], answer: null, data, questionId: '', answerId: 0 };
  }
  const { problem_id, messages, tool_use, answer, trace, profile } = contentOf(task, data, setup);
  // An interactive prompt may leave the problem itself to the first turn.
  const asked = task.interactive ? promptOf(task, data, setup.promptOptions) : messages;
  const print: Fingerprint = task.fingerprint?.(data, setup.promptOptions) ?? {
    question: canonicalJson(tool_use ? [asked, tool_use] : asked),
    answer: answer ?? canonicalJson(data),
  };
  return {
    problem_id,
    messages,
    tool_use,
    answer,
    data,
    trace,
    profile,
    questionId: hash('sha256', print.question, 'hex').slice(0, 16),
    answerId: crc32(print.answer),
    groupId: print.group === undefined ? undefined : contentId([task.name, print.group]),
  };
}

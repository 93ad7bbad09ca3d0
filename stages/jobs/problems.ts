import { hash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { z } from 'zod';
import { type DifficultyMix, drawLevel } from '../../schemas/difficulty.ts';
import { messageOf } from '../../schemas/errors.ts';
import { canonicalJson, contentId } from '../../schemas/hash.ts';
import type { Options } from '../../schemas/options.ts';
import { Random } from '../../schemas/random.ts';
import { type Message, messageSchema, type Problem } from '../../schemas/rows.ts';
import { sourceColumns, type Task } from '../../schemas/task.ts';
import { preview } from '../../schemas/text.ts';
import { check, parseOutput } from '../../schemas/validate.ts';
import { fitCell } from '../load/fit-cell.ts';

/** What a problem's content decides. */
export type ProblemContent = Pick<Problem, 'problem_id' | 'messages' | 'answer' | 'data'>;

export interface ProblemSetup {
  problemOptions: Options;
  promptOptions: Options;
}

const messagesSchema = z.array(messageSchema).min(1);

const problemId = (task: Task, data: Options): string => contentId([task.name, data]);

function contentOf(task: Task, data: Options, { promptOptions }: ProblemSetup): ProblemContent {
  const prompt = task.prompt(data, promptOptions);
  const messages: Message[] =
    typeof prompt === 'string'
      ? [{ role: 'user', content: prompt }]
      : parseOutput(messagesSchema, prompt, 'The prompt');
  const answer = task.answer ? String(task.answer(data)) : null;
  return { problem_id: problemId(task, data), messages, answer, data };
}

export interface GenerateSetup extends ProblemSetup {
  /** A hash of the seed, the task's name and its problem options. */
  stream: string;
  mix: DifficultyMix;
}

export type Generated = ProblemContent & Pick<Problem, 'group_id' | 'difficulty'>;

export async function generate(task: Task, setup: GenerateSetup, candidate: number): Promise<Generated[]> {
  const { stream, mix } = setup;
  const difficulty = mix.indexOf(1) + 1 || drawLevel(mix, new Random(stream, 'level', candidate));
  const made = await task.generate?.(
    new Random(stream, difficulty, candidate),
    difficulty,
    setup.problemOptions,
    candidate,
  );
  const group = [made]
    .flat()
    .map((data) => contentOf(task, parseOutput(task.data, data, 'The generated problem'), setup));
  const ids = group.map((problem) => problem.problem_id);
  const groupId = ids.length === 1 ? (ids[0] as string) : contentId(ids);
  return group.map((problem) => ({ ...problem, group_id: groupId, difficulty }));
}

/** Why a row of a file is no problem. It reaches the main thread as a plain object. */
export class BadRow {
  constructor(
    readonly reason: string,
    readonly detail: string,
  ) {}
}

export interface ReadSetup extends ProblemSetup {
  /** The rows hold the fields of `data` itself, as a task's examples do. */
  asData?: boolean;
  /** Scoring needs no prompt, gold or fingerprint, and an id only to gather a group's replies. */
  purpose?: 'load' | 'score';
}

/** The two digests find duplicates and conflicts within one load, and are never stored. */
export type ReadProblem = ProblemContent & { questionId: string; answerId: number };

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

const rowSchemas = new WeakMap<Task, z.ZodType<Options>>();

function dataOf(task: Task, setup: ReadSetup, cells: Options): Options | BadRow {
  if (setup.asData) return checkRow(task.data, cells);
  const fields = sourceColumns(task);
  const given: Options = {};
  for (const name in fields) given[name] = fitCell(fields[name] as z.ZodType, cells[name]);
  if (!task.source) return checkRow(task.data, given);
  if (!rowSchemas.has(task)) rowSchemas.set(task, z.object(fields));
  const row = checkRow(rowSchemas.get(task) as z.ZodType<Options>, given);
  if (row instanceof BadRow) return row;
  try {
    return checkRow(task.data, task.source.read(row, setup.problemOptions));
  } catch (error) {
    return new BadRow('refused by the task', messageOf(error));
  }
}

/** Turns the cells of a user's file into a problem, or says what is wrong with them. */
export function read(task: Task, setup: ReadSetup, cells: Options): ReadProblem | BadRow {
  const data = dataOf(task, setup, cells);
  if (data instanceof BadRow) return data;
  if (setup.purpose === 'score') {
    const id = task.scoreGroup ? problemId(task, data) : '';
    return { problem_id: id, messages: [], answer: null, data, questionId: '', answerId: 0 };
  }
  const content = contentOf(task, data, setup);
  const { question, answer } = task.fingerprint?.(data) ?? {
    question: canonicalJson(content.messages),
    answer: content.answer ?? canonicalJson(data),
  };
  const { problem_id, messages } = content;
  return {
    problem_id,
    messages,
    answer: content.answer,
    data,
    questionId: hash('sha256', question, 'hex').slice(0, 16),
    answerId: crc32(answer),
  };
}

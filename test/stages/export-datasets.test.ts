import { expect, test } from 'vitest';
import { exported, exportStages, loggedProject } from '../support/exports.ts';
import { python, runPython } from '../support/python.ts';
import { TINY_TOKENIZER } from '../support/tokenizer.ts';

const MESSAGES = [{ role: 'string', content: 'string' }];

/** For each format: its types, and its rows for each problem of two replies. */
const FORMATS: Record<string, [object, number]> = {
  chat: [{ messages: MESSAGES }, 2],
  'prompt-completion': [{ prompt: MESSAGES, completion: MESSAGES }, 2],
  prompt: [{ prompt: MESSAGES, answer: 'string', problem: 'string' }, 1],
  preference: [{ prompt: MESSAGES, chosen: MESSAGES, rejected: MESSAGES }, 1],
  unpaired: [{ prompt: MESSAGES, completion: MESSAGES, label: 'bool' }, 2],
  'openai-sft': [{ messages: MESSAGES }, 2],
  'openai-dpo': [
    { input: { messages: MESSAGES }, preferred_output: MESSAGES, non_preferred_output: MESSAGES },
    1,
  ],
  'openai-rft': [{ messages: MESSAGES, answer: 'string', problem: 'string' }, 1],
  alpaca: [
    { instruction: 'string', input: 'string', output: 'string', system: 'string', history: [['string']] },
    2,
  ],
  sharegpt: [{ conversations: [{ from: 'string', value: 'string' }] }, 2],
  verl: [
    {
      data_source: 'string',
      prompt: MESSAGES,
      ability: 'string',
      reward_model: { style: 'string', ground_truth: 'string' },
      extra_info: { split: 'string', index: 'int64', problem_id: 'string' },
    },
    1,
  ],
  verifiers: [{ prompt: MESSAGES, answer: 'string', info: 'string' }, 1],
  atropos: [{ tokens: [['int64']], masks: [['int64']], scores: ['float64'], messages: [MESSAGES] }, 1],
  // The last four are null throughout, so JSONL shows nothing of their types.
  rows: [
    expect.objectContaining({
      messages: MESSAGES,
      data: 'json',
      criteria: 'json',
      reward: 'float64',
      no: 'bool',
      difficulty: 'int64',
      correct: 'bool',
      error: 'string',
      input_tokens: 'int64',
    }),
    2,
  ],
  source: [{ n: 'int64', chat: 'string' }, 1],
};

const PROBLEMS = { train: 6, test: 3, held_out: 1 };

test("Python's datasets loads every format with the right splits, counts, types and rows", async (context) => {
  python(context);
  const names = Object.keys(FORMATS).flatMap((format) =>
    ['parquet', 'jsonl', 'arrow'].map((file) => [format, file]),
  );
  const exports = [...names, ['unpaired', 'csv'], ['rows', 'csv']].map(([format, file]) => [
    `${format}-${file}`,
    { from: 'parts', format, file, ...(format === 'atropos' && { tokenizer: './tiny' }) },
  ]);
  const split = "case when answer::int < 6 then 'train' when answer::int < 9 then 'test' else 'held_out' end";
  const project = loggedProject(
    Array.from({ length: 20 }, (_, index) => ({ n: index >> 1, said: `"é\u2028😀\\\n${index % 2}` })),
    {
      parts: { use: 'sql', from: 'scored', query: `select *, true as no, ${split} as split from scored` },
      ...exportStages(Object.fromEntries(exports)),
    },
  );
  for (const [name, content] of Object.entries(TINY_TOKENIZER)) project.write(name, content);
  await project.run();
  const loaded = await runPython(
    context,
    project,
    'load_datasets.py',
    exports.map(([name]) => name as string),
  );

  for (const [format = '', file] of names) {
    const [types, rowsEach] = FORMATS[format] as [object, number];
    const expected = Object.entries(PROBLEMS).map(([name, problems]) => {
      const rows = exported(project, `${format}-jsonl`, name);
      expect(rows.length).toBe(problems * rowsEach);
      return [name, { types, rows }];
    });
    expect(loaded[`${format}-${file}`], `${format} from ${file}`).toEqual(Object.fromEntries(expected));
    expect(loaded[`${format}-${file}`].train.types).toEqual(loaded[`${format}-parquet`].train.types);
  }
  expect(loaded['unpaired-csv'].test.types).toEqual({
    prompt: 'string',
    completion: 'string',
    label: 'bool',
  });
  expect([loaded['unpaired-csv'].test.rows.length, loaded['rows-csv'].train.rows.length]).toEqual([6, 12]);
});

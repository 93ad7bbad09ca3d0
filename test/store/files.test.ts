import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { DuckDBInstance } from '@duckdb/node-api';
import fc from 'fast-check';
import { type ScoredRow, type ScoreOptions, scoreFile, UsageError } from 'rollmill';
import { describe, expect, test } from 'vitest';
import { size } from '../support/environment.ts';
import { jsonl, Project, questions } from '../support/project.ts';

/** A task that gives back the cells that it was handed. */
const ECHO = `
import { defineTask, z } from 'rollmill';
export default defineTask({
  name: 'echo',
  summary: 'Gives back its cells.',
  data: z.object({ question: z.string(), answer: z.string() }),
  prompt: ({ question }) => question,
  score: ({ question, answer }) => ({ criteria: { seen: 1 }, extracted: JSON.stringify([question, answer]) }),
  weights: { seen: 1 },
});`;

type Files = Record<string, string | Uint8Array>;

/** Each row's question and answer, or its error. */
async function cellsOf(project: Project, path: string, options: ScoreOptions = {}) {
  project.write('echo.ts', ECHO);
  const rows: ScoredRow[] = [];
  const settings = { reply: 'answer', workers: 1, ...options };
  for await (const batch of scoreFile(project.path('echo.ts'), project.path(path), settings))
    rows.push(...batch);
  return rows.map(({ error, extracted }) => error ?? JSON.parse(extracted as string));
}

const read = (name: string, content: string | Uint8Array, options?: ScoreOptions) =>
  cellsOf(new Project({ [name]: content }), name, options);

/** Reads many files in one go, and expects the same rows of each. */
async function expectEach(files: Files, expected: unknown[]) {
  const names = Object.keys(files).sort();
  const project = new Project(Object.fromEntries(names.map((name) => [`data/${name}`, files[name] ?? ''])));
  const rows = await cellsOf(project, 'data');
  for (const name of names) expect(rows.splice(0, expected.length), name).toEqual(expected);
  expect(rows).toEqual([]);
}

async function duckdb(sql: string) {
  const instance = await DuckDBInstance.create(':memory:');
  const connection = await instance.connect();
  await connection.run(sql);
  connection.closeSync();
  instance.closeSync();
}

const table = (rows: string[][], delimiter: string, ending: string) =>
  rows.map((row) => row.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(delimiter) + ending).join('');

const AB = [
  ['Café, or tea?', '1'],
  ['b?', '2'],
];
const [A, B] = AB.map(([question, answer]) => JSON.stringify({ question, answer })) as [string, string];
const CSV = 'question,answer\n"Café, or tea?",1\nb?,2\n';
const LONG = 'x'.repeat(16 * 1024 * 1024);

describe('round trips', () => {
  const awkward = ['"', '\\', ',', ';', '|', '\n', ' ', '{', '}', '[', ']', ':', '#', '//', '```', ': NaN'];
  const unit = fc.oneof(
    fc.constantFrom(...awkward, ': 12345678901234567890', '😀', '\u2028'),
    fc.string({ unit: 'grapheme', maxLength: 3 }),
  );
  // A cell of spaces is blank, and a lone number in a file of semicolons has a decimal comma.
  const cell = fc.string({ unit, minLength: 1 }).filter((text) => /[^\s\d.,%-]/.test(text));
  const pairs = fc.array(fc.tuple(cell, cell), { minLength: 1500, maxLength: 1500 });

  test('any text comes back from every layout, across the pieces of a stream', async () => {
    const property = fc.asyncProperty(pairs, async (cells) => {
      const rows = cells.map(([question, answer]) => ({
        question,
        answer,
        more: [{ pad: question.repeat(9) }],
      }));
      const lines = [['question', 'answer', 'pad'], ...cells.map((row) => [...row, row[0].repeat(9)])];
      const project = new Project({ 'rows.jsonl': jsonl(rows) });
      const source = `read_json('${project.path('rows.jsonl')}', columns = {question: varchar, answer: varchar})`;
      await duckdb(`copy (from ${source}) to '${project.path('rows.parquet')}';
        copy (from ${source}) to '${project.path('rows.csv')}'`);
      await expectEach(
        {
          'lines.jsonl': jsonl(rows),
          'lines.jsonl.gz': gzipSync(jsonl(rows)),
          'list.json': JSON.stringify(rows),
          'wrapped.json': JSON.stringify({ version: 1, data: rows, tags: ['a'] }, null, 1),
          'objects.json': rows.map((row) => JSON.stringify(row, null, 1)).join('\n'),
          'commas.csv': table(lines, ',', '\r\n'),
          'semicolons.csv': table(lines, ';', '\n'),
          'tabs.tsv.gz': gzipSync(table(lines, '\t', '\n')),
          'duckdb.csv': project.read('rows.csv'),
          'duckdb.parquet.gz': gzipSync(readFileSync(project.path('rows.parquet'))),
        },
        cells,
      );
    });
    await fc.assert(property, { seed: 1, numRuns: size(2, 30), endOnFailure: true });
  });

  test('a JSON number keeps every digit', async () => {
    const number = fc.oneof(
      fc.bigInt(-(10n ** 30n), 10n ** 30n).map(String),
      fc.double({ noNaN: true, noDefaultInfinity: true }).map(String),
    );
    const numbers = [...fc.sample(number, { seed: 2, numRuns: 500 }), '0.12345678901234567890123', '1e999'];
    const text = numbers.map((answer) => `{"question": "q", "answer": ${answer}}\n`).join('');
    expect(await read('n.jsonl', text)).toEqual(numbers.map((answer) => ['q', answer]));
  });

  test('a line cut anywhere spoils no other', async () => {
    const cuts = Array.from({ length: A.length - 1 }, (_, index) => `${A.slice(0, index + 1)}\n${B}\n`);
    const files = Object.fromEntries(cuts.map((text, index) => [`${index}.jsonl`, text + text]));
    const bad = (line: number) =>
      expect.stringContaining(`.jsonl:${line}: unreadable row. The row is not JSON.`);
    await expectEach(files, [bad(1), AB[1], bad(3), AB[1]]);
  });
});

describe('files as people save them', () => {
  test('JSON', () =>
    expectEach(
      {
        'bom-crlf.jsonl': `\uFEFF${A}\r\n\r\n\uFEFF${B}`,
        'cr.jsonl': `${A}\r${B}\r`,
        'commas.jsonl': `${A},\n${B},\n`,
        'comment.jsonl': `// exported\n${A}\n# second\n${B}\n`,
        'comment.json': `// the "rows" [all]\n{"rows": [${A}, ${B}]}`,
        'fence.jsonl': `\`\`\`jsonl\n${A}\n${B}\n\`\`\`\n`,
        'fence.json': `\`\`\`json\n[\n${A},\n${B},\n]\n\`\`\`\n`,
        'keys.NDJSON': `${A}\n${B}`.replaceAll('"question"', '" Question"'),
        'lines.json': `${A}\n${B}`,
        'list.jsonl': `[${A},${B}]`,
        'members.jsonl.gz': Buffer.concat([gzipSync(`${A}\n`), gzipSync(B)]),
        'nan.jsonl': `${A}\n${B.replace('}', ', "weight": NaN}')}`,
      },
      AB,
    ));

  test('tables', () =>
    expectEach(
      {
        'bom-cr.csv': `\uFEFF${CSV.replaceAll('\n', '\r')}`,
        'title.csv': `Quiz, week 2\n\n${CSV}`,
        'gaps.csv': ',QUESTION , Answer,\n,,,\n,"Café, or tea?",1,\n\n,b?,2,\n',
        'header-again.csv': CSV.replace('b?', 'question,answer\nb?'),
        'fence.csv': `\`\`\`csv\n${CSV}\`\`\`\n`,
        'spaced.csv': '"answer", "question"\n1, "Café, or tea?"\n2, b?\n',
        'sep.csv': 'sep=|\nquestion|answer\nCafé, or tea?|1\nb?|2\n',
        'tabs.csv': 'question\tanswer\nCafé, or tea?\t1\nb?\t2',
      },
      AB,
    ));

  test('quotes inside unquoted cells stay', async () => {
    expect(await read('q.tsv', 'question\tanswer\n"Hi" she said\t007\n5" nail\t1/2\n')).toEqual([
      ['"Hi" she said', '007'],
      ['5" nail', '1/2'],
    ]);
  });

  test('a decimal comma is read, and a doubtful one waits for "decimal"', async () => {
    const text = 'question;answer\na;3,5\nb;1.234,5\nb;1\u00A0234,5\nc;1.234\n';
    const answers = async (options?: ScoreOptions) =>
      (await read('d.csv', text, options)).map((row) => (Array.isArray(row) ? row[1] : row));
    expect(await answers()).toEqual([
      '3.5',
      '1234.5',
      '1234.5',
      expect.stringMatching(/d.csv:5: .*Set "decimal"/),
    ]);
    expect(await answers({ decimal: 'comma' })).toEqual(['3.5', '1234.5', '1234.5', '1234']);
    expect(await answers({ decimal: 'point' })).toEqual(['3,5', '1.234,5', '1\u00A0234,5', '1.234']);
  });
});

describe('Parquet', () => {
  test('every codec is read', async () => {
    const project = new Project();
    const codecs = ['uncompressed', 'snappy', 'gzip', 'zstd', 'brotli', 'lz4_raw'];
    const copy = (codec: string) =>
      `copy (select 'a' as "Question", 1 as answer) to '${project.path(codec)}.parquet' (compression ${codec})`;
    await duckdb(codecs.map(copy).join(';'));
    expect(await cellsOf(project, '*.parquet')).toEqual(codecs.map(() => ['a', '1']));
  });

  test('values are spelled as their writer meant', async () => {
    const project = new Project();
    const values = {
      '0.1::float': '0.1',
      '9007199254740993::bigint': '9007199254740993',
      '12345678901234567890.12::decimal(30, 2)': '12345678901234567890.12',
      "date '2024-03-15'": '2024-03-15',
      "encode('café')": 'café',
    };
    const copies = Object.keys(values).map(
      (value, index) =>
        `copy (select 'q' as question, ${value} as answer, '\\xFF'::blob as image, 1 as _whole_row)
         to '${project.path(`${index}.parquet`)}'`,
    );
    await duckdb(copies.join(';'));
    expect(await cellsOf(project, '.')).toEqual(Object.values(values).map((value) => ['q', value]));
  });

  test('columns that differ only in spelling are refused', async () => {
    const project = new Project();
    await duckdb(`copy (select 'q' question, 1 answer, 2 "Answer ") to '${project.path('a.parquet')}'`);
    await expect(cellsOf(project, 'a.parquet')).rejects.toThrow('two columns are named "answer"');
  });
});

describe('paths', () => {
  const folder = "it's [1] é";
  const files = {
    [`${folder}/b/deep.csv`]: 'question,answer\nb?,2\n',
    [`${folder}/a (1)*.jsonl`]: A,
    [`${folder}/dataset_info.json`]: '{"features": {}}',
    [`${folder}/.hidden.jsonl`]: A,
    [`${folder}/empty.jsonl`]: '',
    [`${folder}/README.md`]: '# Data',
  };

  test.each([
    [folder, AB],
    [`${folder}/**/*.{csv,jsonl}`, AB],
    [`${folder}/a (1)*.jsonl`, [AB[0]]],
  ])('%s', async (path, expected) => {
    expect(await cellsOf(new Project(files), path)).toEqual(expected);
  });

  test.each([
    ['missing.jsonl', /There is no file .*missing.jsonl/],
    [`${folder}/*.parquet`, /There is no data in/],
    [`${folder}/README.md`, /Cannot tell the format of .*README.md/],
  ])('%s is refused', async (path, message) => {
    await expect(cellsOf(new Project(files), path)).rejects.toThrow(message);
  });
});

describe('bad input', () => {
  test('a bad row names its place and spoils no other', async () => {
    const deep = (depth: number) => B.replace('}', `,"x":${'['.repeat(depth)}${']'.repeat(depth)}}`);
    const project = new Project({
      'a.jsonl': [
        A,
        '[1]',
        deep(100),
        deep(99),
        B.replace('}', ',"Answer":3}'),
        B.replace('b?', LONG),
        B,
      ].join('\n'),
      'b.json': `[\n7,\n${B.replace('b?', LONG)},\n${B}]`,
      'c.csv': `question,answer\r\n"two\r\nlines",1\r\nOne, two,3\r\n${LONG},1\r\nb?,2\r\n`,
    });
    const error = (pattern: RegExp) => expect.stringMatching(pattern);
    expect(await cellsOf(project, '.')).toEqual([
      AB[0],
      error(/a.jsonl:2: .*not a JSON object/),
      error(/a.jsonl:3: .*more than 100 levels/),
      AB[1],
      error(/a.jsonl:5: .*letter case/),
      error(/a.jsonl:6: .*limit of 16 MiB/),
      AB[1],
      error(/b.json:2, item 1: .*not a JSON object/),
      error(/b.json:3, item 2: .*limit of 16 MiB/),
      AB[1],
      ['two\nlines', '1'],
      error(/c.csv:4: .*more cells than the header. Put quotes/),
      error(/c.csv:5: .*limit of 16 MiB/),
      AB[1],
    ]);
  });

  test.each<[string, string | Uint8Array, RegExp]>([
    ['empty.jsonl', '', /no rows in .*empty.jsonl/],
    ['header.csv', 'question,answer\n', /no rows in .*header.csv/],
    ['cut.json', `[\n${A},\n${B.slice(0, 9)}`, /cut.json:3: the JSON is cut off/],
    ['broken.json', `[\n${A},\n{question: 1}]`, /broken.json:3, item 2: .*Mend/],
    ['splits.json', `{"train": [${A}],\n"test": [${B}]}`, /splits.json:2: .*"train" and "test". Save each/],
    ['open.csv', 'question,answer\na,1\n"b,2\nc,3\n', /open.csv:3: A quote opens here/],
    ['stray.csv', 'question,answer\n"a,1\nb,2\n"c" d,3\n', /stray.csv:2: A quote opens here/],
    ['stray.tsv', 'question\tanswer\n"a\t1\nb\t2\n5"\t3\n', /stray.tsv:2: A quote opens here/],
    ['twice.csv', 'question,answer,Answer\na,1,2\n', /twice.csv:1: two columns are named "answer"/],
    ['typo.csv', 'qestion,answer\na,1\n', /typo.csv: Unknown column "question".*qestion/],
    ['latin.csv', Buffer.from(CSV, 'latin1'), /latin.csv is not UTF-8 text. Save it as UTF-8/],
    ['cut.jsonl.gz', gzipSync(jsonl(questions(500))).subarray(0, -200), /cut.jsonl.gz is cut off/],
    ['cut.parquet', 'PAR1 and no more', /cut.parquet is cut off/],
  ])('%s is refused', async (name, content, message) => {
    const error = await read(name, content).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(UsageError);
    expect(error.message).toMatch(message);
  });
});

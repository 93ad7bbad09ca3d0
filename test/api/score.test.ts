import { score } from 'rollmill';
import { describe, expect, test } from 'vitest';
import { parseLines } from '../support/environment.ts';
import { jsonl, Project, questions } from '../support/project.ts';

const UNSCORED = { reward: null, criteria: null, correct: null, extracted: null, error_type: 'bad_row' };

describe('score()', () => {
  test('scores the reply and not its reasoning, and never scores a bad row', async () => {
    const row = { question: '6 x 7?', answer: 42 };
    const scored = await score('qa', [
      { ...row, reply: 'It is 42.' },
      { ...row, reply: '<think>42</think>Answer: 41' },
      { ...row, reply: '' },
      row,
      { ...row, reply: [{ role: 'assistant', content: '42' }] },
      { ...row, answer: null, reply: '42' },
      { ...row, reply: 42 },
    ]);
    expect(scored).toMatchObject([
      { reward: 1, criteria: { correct: 1 }, correct: true, extracted: '42', error_type: null, error: null },
      { reward: 0, correct: false, extracted: '41', error: null },
      { reward: 0, error_type: 'no_answer', error: null },
      { ...UNSCORED, error: 'row 4: there is no text in "reply".' },
      { ...UNSCORED, error: 'row 5: there is no text in "reply".' },
      { ...UNSCORED, error: 'row 6: blank answer.' },
      { reward: 1 },
    ]);
    expect(await score('qa', [])).toEqual([]);
  });

  test('gives a group scorer all adjacent replies to a problem, across batches', async () => {
    const project = new Project({
      'share.ts': `
        import { defineTask, z } from 'rollmill';
        export default defineTask({
          name: 'share',
          summary: 'Counts the replies.',
          data: z.object({ id: z.int() }),
          prompt: () => 'Hello',
          compares: true, score: (_, __, { group }) => group.length,
          weights: { count: 1 },
        });`,
    });
    const rows = Array.from({ length: 2100 }, (_, index) => ({ id: Math.floor(index / 7), reply: 'a' }));
    const scored = await score(project.path('share.ts'), rows);
    expect(scored.map(({ reward }) => reward)).toEqual(rows.map(() => 7));
  });
});

describe('rollmill score', () => {
  test('prints one line an input row, in order, repeats and bad rows included', async () => {
    const rows = [...questions(4000), ...questions(4000)];
    const lines = rows.map((row, index) =>
      index % 1000 === 500 ? '{"broken\n' : jsonl([{ ...row, reply: `Answer: ${index + 1}` }]),
    );
    const project = new Project({ 'a.jsonl': lines.join('') });
    const { code, stdout, stderr } = await project.cli(['score', 'qa', 'a.jsonl', '--workers', '3']);
    expect(code).toBe(0);
    const printed = parseLines(stdout);
    expect(Object.keys(printed[0]).join()).toBe('reward,criteria,correct,extracted,error_type,error');
    expect(printed.map(({ reward, extracted }) => [reward, extracted])).toEqual(
      rows.map((_, index) => (index % 1000 === 500 ? [null, null] : [Number(index < 4000), `${index + 1}`])),
    );
    expect(stderr).toContain('Scored 7,992 of 8,000 rows, with a mean reward of 0.500.');
    expect(stderr).toContain('a.jsonl:501');
  });

  test('reads standard input, with other columns and options', async () => {
    const flags = ['--reply', 'Response', '--column', 'question=problem', '--option', 'tolerance=0.01'];
    const { child, ended } = new Project().start(['score', 'qa', '-', ...flags]);
    child.stdin.end(
      jsonl(['0.33', '0.3'].map((response) => ({ problem: 'A third?', answer: '1/3', response }))),
    );
    expect(parseLines((await ended).stdout).map(({ reward }) => reward)).toEqual([1, 0]);
  });

  test.each([
    ['question,answer,response\na,1,1\n', /a.csv: Unknown column "reply".*with --reply/],
    ['question,answer,reply\n"a,1,1\n', /a.csv:2: A quote opens here and never closes. Close it/],
    ['', /There are no rows in a.csv/],
  ])('exits 2 on %j, with the remedy and no stack trace', async (text, message) => {
    const { code, stdout, stderr } = await new Project({ 'a.csv': text }).cli(['score', 'qa', 'a.csv']);
    expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
    expect(stderr).toMatch(message);
    expect(stderr.trimEnd().split('\n')).toHaveLength(1);
  });
});

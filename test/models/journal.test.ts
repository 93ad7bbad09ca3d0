import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Journal } from '../../dist/models/journal/journal.js';
import { size } from '../support/environment.ts';
import { Project } from '../support/project.ts';

const keyOf = (number: number) => createHash('md5').update(String(number)).digest('hex');
const open = (folder: string, run: number) => new Journal(folder, String(run), expect.unreachable);
const call = (key: string, reply: string | null, time: number) =>
  ({ key, reply, time, status: reply === null ? 'failed' : 'ok' }) as never;

test('across runs and lost indexes, a key gives its reply, or else its latest failure', async () => {
  const project = new Project();
  const record = fc.tuple(fc.nat(60), fc.option(fc.string({ unit: 'grapheme' })));
  const runs = fc.array(fc.record({ records: fc.array(record), losesIndexes: fc.boolean() }), {
    maxLength: 8,
  });
  let tried = 0;
  await fc.assert(
    fc.asyncProperty(runs, async (history) => {
      const folder = project.path(String(tried++));
      const expected = new Map<number, { reply: string | null; time: number }>();
      let time = 0;
      for (const [run, { records, losesIndexes }] of history.entries()) {
        const journal = open(folder, run);
        for (const [number, reply] of records) {
          // A key that has a reply is never called again.
          if (typeof expected.get(number)?.reply === 'string') continue;
          expected.set(number, { reply, time: ++time });
          void journal.append(call(keyOf(number), reply, time));
        }
        for (let number = 0; number <= 60; number++) {
          const found = journal.find(keyOf(number));
          expect(found && { reply: found.reply, time: found.time }).toEqual(expected.get(number));
        }
        await journal.close();
        for (const name of readdirSync(folder))
          if (losesIndexes && name.endsWith('.index')) rmSync(join(folder, name));
      }
    }),
    { seed: 1, numRuns: size(30, 300) },
  );
});

test('a segment that is cut or altered anywhere loses only the records that were hit', async () => {
  const project = new Project();
  const journal = open(project.path('whole'), 0);
  for (let number = 0; number < 10; number++) void journal.append(call(keyOf(number), `reply ${number}`, 0));
  await journal.close();
  const whole = readFileSync(project.path('whole/0.0000.jsonl'));
  const lineLength = whole.length / 10;
  let tried = 0;
  await fc.assert(
    fc.asyncProperty(fc.nat(whole.length - 1), fc.boolean(), async (at, isCut) => {
      fc.pre(whole[at] !== 10);
      const name = `${tried++}/0.0000.jsonl`;
      project.write(name, whole);
      writeFileSync(
        project.path(name),
        isCut ? whole.subarray(0, at) : whole.with(at, (whole[at] as number) ^ 1),
      );
      const damaged = open(project.path(name, '..'), 1);
      const hit = Math.floor(at / lineLength);
      for (let number = 0; number < 10; number++) {
        const isLost = isCut ? number >= hit : number === hit;
        expect(damaged.find(keyOf(number))?.reply).toBe(isLost ? undefined : `reply ${number}`);
      }
      await damaged.close();
    }),
    { seed: 2, numRuns: size(50, 500) },
  );
});

test('every key of a long history is found, in a few indexes', async () => {
  const { folder } = new Project();
  const count = size(70_000, 500_000);
  const writing = open(folder, 0);
  for (let number = 0; number < count; number++) void writing.append(call(keyOf(number), String(number), 0));
  await writing.close();
  const journal = open(folder, 1);
  const wrong = [...Array(count + 1000).keys()].filter(
    (number) => journal.find(keyOf(number))?.reply !== (number < count ? String(number) : undefined),
  );
  await journal.close();
  expect(wrong).toEqual([]);
  expect(readdirSync(folder).filter((name) => name.endsWith('.index')).length).toBeLessThanOrEqual(5);
});

import fc from 'fast-check';
import { expect } from 'vitest';
import { jsonl, Project } from './project.ts';

/** Gives a seeded writer of texts in made-up words, which share next to nothing. */
export function writer(seed: number) {
  const numbers = fc.sample(fc.noBias(fc.integer({ min: 0, max: 26 ** 5 })), { seed, numRuns: 20_000 });
  let next = 0;
  const number = () => numbers[next++ % numbers.length] as number;
  const word = () =>
    [...number().toString(26)].map((digit) => String.fromCharCode(97 + Number.parseInt(digit, 26))).join('');
  const text = (words: number) => Array.from({ length: words }, word).join(' ');
  /** The text with other words at `count` places. */
  function edited(original: string, count: number) {
    const words = original.split(' ');
    for (let left = count; left > 0; left--) words[number() % words.length] = word();
    return words.join(' ');
  }
  return { text, edited };
}

export const qaFile = (texts: string[]) => jsonl(texts.map((question) => ({ question, answer: '7' })));

export const loadQa = (path: string, options = {}) => ({ use: 'load', task: 'qa', path, options });

/** Runs the project, and checks that each `select` stage's counts are those of its rows. */
export async function runCounted(project: Project, options = {}) {
  const result = await project.run(options);
  for (const { name, use, from, tally } of result.stages) {
    if (use !== 'select') continue;
    const given = result.stages.filter((stage) => from.includes(stage.name)).flatMap((stage) => stage.shards);
    const [counts] = await project.sql(
      `select (select count(*) from stage.${name}) as kept, count(*) as dropped from dropped where stage = '${name}'`,
    );
    expect(tally).toMatchObject({ ...counts, failed: 0 });
    expect(tally.kept + tally.dropped).toBe(given.reduce((sum, shard) => sum + shard.rows, 0));
  }
  return result;
}

/** The questions that a selection keeps, in order. */
export async function keptOf(texts: string[], selection: object, files = {}, options = {}) {
  const stages = { made: loadQa('rows.jsonl', options), kept: { use: 'select', from: 'made', ...selection } };
  const project = new Project({ ...files, 'rows.jsonl': qaFile(texts), 'pipeline.yaml': { stages } });
  await runCounted(project);
  return project.column("select data ->> 'question' from stage.kept");
}

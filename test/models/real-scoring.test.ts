import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readLines, size } from '../support/environment.ts';
import { llamaServer, SMOLLM, smolLm, wideSmolLm } from '../support/real-model.ts';
import { scoredTexts, textsProject } from '../support/scoring-server.ts';

// From Python's transformers 5.27.1 in 32-bit floats. The first 30 are questions without and with reasoning.
const PAIRS: { context: string; target: string; tokens: number[]; values: number[] }[] = readLines(
  join(import.meta.dirname, 'fixtures/logprobs.jsonl'),
);
const LOCAL = { provider: 'local', model: SMOLLM, threads: 1 };

const mean = (values: number[]) => values.reduce((sum, value) => sum + value) / values.length;

test.for(['local', 'llama-server'])(
  '%s agrees with transformers on 50 pairs, with weights in F32',
  async (where, context) => {
    const weights = await wideSmolLm(context);
    const model =
      where === 'local'
        ? LOCAL
        : { provider: 'openai', model: 'smollm2', baseUrl: await llamaServer(context, weights) };
    const project = textsProject(model, [...PAIRS, { context: 'word '.repeat(5000), target: 'end' }]);
    await project.run();
    const scored = await scoredTexts(project);
    expect(scored.pop()?.error).toMatch(
      /The text has 5001 tokens, and the model's context has room for (4096|2048)/,
    );
    expect(scored.map(({ tokens }) => tokens)).toEqual(PAIRS.map(({ tokens }) => tokens));
    for (let at = 0; at < 30; at += 2) expect(scored[at + 1]?.tokens).toEqual(scored[at]?.tokens);
    const errors = PAIRS.map(({ values }, at) => Math.abs(mean(scored[at]?.values ?? []) - mean(values)));
    expect(errors).toHaveLength(50);
    expect(Math.max(...errors)).toBeLessThan(0.01);
  },
);

test('a local model reads a shared prefix once, and that changes no value', async (context) => {
  await smolLm(context);
  const story = (name: string) =>
    `${name} rowed across the lake and counted the herons. `.repeat(size(4, 60));
  const texts = ['It rains.', 'It is late.', 'Fish leap.'].flatMap((thought) =>
    ['Mara', 'Old Tom'].map((name) => ({
      context: `${story(name)}Thought: ${thought}\nThen`,
      target: ' the boat sank.',
    })),
  );
  const together = textsProject(LOCAL, texts);
  await together.run({ workers: 1 });
  const [cold] = await together.column(
    `select count(*) from calls where input_tokens > 40 and cached_tokens < 40`,
  );
  expect(cold).toBe(2);
  const alone = textsProject(LOCAL, texts.slice(-1));
  await alone.run();
  const [{ values = [] } = {}] = await scoredTexts(alone);
  expect((await scoredTexts(together)).at(-1)?.values).toEqual(
    values.map((value) => expect.closeTo(value, 3)),
  );
});

test('a text that just fits the context is scored whole', async (context) => {
  await smolLm(context);
  const texts = [255, 256].map((count) => ({
    context: ' one two'.repeat(count).slice(0, 4 * count),
    target: ' three',
  }));
  const [tight, roomy] = [
    textsProject({ ...LOCAL, contextSize: 256 }, texts),
    textsProject(LOCAL, texts.slice(0, 1)),
  ];
  await tight.run();
  await roomy.run();
  const [{ values: [value = 0] = [] } = {}] = await scoredTexts(roomy);
  expect(await scoredTexts(tight)).toMatchObject([
    { values: [expect.closeTo(value, 3)] },
    { error: expect.stringContaining('257 tokens') },
  ]);
});

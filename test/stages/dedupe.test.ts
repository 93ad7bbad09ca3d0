import fc from 'fast-check';
import { expect, test } from 'vitest';
import { size } from '../support/environment.ts';
import { jsonl, Project } from '../support/project.ts';
import { keptOf, loadQa, qaFile, runCounted, writer } from '../support/selection.ts';

const NEAR = { dedupe: 'near' };
const many = <Item>(count: number, make: (index: number) => Item) =>
  Array.from({ length: count }, (_, index) => make(index));

/** The Jaccard similarity of runs of five words, with the ends padded. */
function similarity(a: string, b: string) {
  const runs = (text: string) => {
    const words = ['', '', '', '', ...text.split(' '), '', '', '', ''];
    return new Set(words.slice(4).map((_, at) => words.slice(at, at + 5).join()));
  };
  const [first, second] = [runs(a), runs(b)];
  const both = [...first].filter((run) => second.has(run)).length;
  return both / (first.size + second.size - both);
}

test('near drops nothing below the similarity, and all that is well above it', async () => {
  const pairs = fc.array(fc.tuple(fc.integer({ min: 3, max: 90 }), fc.integer({ min: 1, max: 6 })), {
    minLength: 150,
    maxLength: 150,
  });
  const property = fc.asyncProperty(
    fc.nat(),
    pairs,
    fc.constantFrom(0.6, 0.8),
    async (seed, sizes, least) => {
      const { text, edited } = writer(seed);
      const originals = sizes.map(([words]) => text(words));
      const copies = sizes.map(([, edits], at) => edited(originals[at] as string, edits));
      const kept = await keptOf([...originals, ...copies], { ...NEAR, similarity: least });
      expect(kept.slice(0, originals.length)).toEqual(originals);
      for (const [at, copy] of copies.entries()) {
        const alike = similarity(copy, originals[at] as string);
        if (alike < least) expect(kept).toContain(copy);
        if (alike >= Math.max(least, 0.75)) expect(kept).not.toContain(copy);
      }
    },
  );
  await fc.assert(property, { seed: 3, numRuns: size(3, 60), endOnFailure: true });
});

test('short texts match whole, and their symbols count', async () => {
  const distinct = [
    ...[
      '12 + 5',
      '12 - 5',
      '12 * 5',
      '12 / 5',
      '1 + 25',
      '1.2 + 5',
      '1 2 + 5',
      '-12 + 5',
      '5!',
      '5',
      '(2 + 3) * 4',
      '2 + (3 * 4)',
    ].map((sum) => `What is ${sum}?`),
    'Is 3 < 4?',
    'Is 3 > 4?',
    'Find the way:\n..#.\n.#..\n....',
    'Find the way:\n.#..\n..#.\n....',
  ];
  const copies = ['WHAT IS 12+5', 'what is 12 − 5 ?!'];
  expect(await keptOf([...distinct, ...copies], NEAR)).toEqual(distinct);
  expect(await keptOf([...distinct, ...copies], { dedupe: 'exact' })).toEqual([...distinct, ...copies]);
});

test.each([2, 40])('%i grids of two symbols are no copies of each other', async (count) => {
  const cells = fc.sample(fc.noBias(fc.constantFrom(0, 0, 0, 1)), { seed: 1, numRuns: count * 400 });
  const grids = many(count, (at) => `Count the islands: ${cells.slice(at * 400, (at + 1) * 400).join(' ')}`);
  expect(await keptOf([...grids, `${grids[0]?.toUpperCase()}.`], NEAR)).toEqual(grids);
});

test('any script works', async () => {
  const pairs = [
    [
      '小明有十二个苹果，他给了妹妹五个，又从商店买了八个，请问他现在一共有多少个苹果？',
      '小红有十二个苹果, 他给了妹妹五个, 又从商店买了八个, 请问他现在一共有多少个苹果',
    ],
    ['Сколько яблок осталось у Маши после обеда?', 'СКОЛЬКО ЯБЛОК ОСТАЛОСЬ У МАШИ, ПОСЛЕ ОБЕДА'],
    [
      'แม่ซื้อส้มมาสิบสองผลแล้วแบ่งให้ลูกสามคนคนละเท่ากันลูกแต่ละคนจะได้ส้มกี่ผล',
      'พ่อซื้อส้มมาสิบสองผลแล้วแบ่งให้ลูกสามคนคนละเท่ากันลูกแต่ละคนจะได้ส้มกี่ผล',
    ],
    ['Wie groß ist das Café?', 'WIE GROSS IST DAS CAFE\u0301'],
    ['كم عدد أيام الأسبوع؟', 'كم عدد أيام الأسبوع'],
  ];
  const distinct = [
    ...pairs.map(([first]) => first as string),
    '中国的首都是哪里？',
    '日本的首都是哪里？',
    'कल क्या है?',
    'काल क्या है?',
    '🍎 + 🍎?',
    '🍌 + 🍌?',
  ];
  expect(await keptOf([...distinct, ...pairs.map(([, second]) => second as string)], NEAR)).toEqual(distinct);
});

test.each(['exact', 'near'])(
  '%s looks past the instructions of tasks, and keeps all samples of a problem',
  async (dedupe) => {
    const { text } = writer(1);
    const [a, b, c] = many(3, () => text(12)) as [string, string, string];
    const project = new Project({
      'one.jsonl': qaFile([a, b]),
      'two.jsonl': qaFile([c, ` ${a.replace(' ', '\n  ')}`]),
      'three.jsonl': jsonl([{ ask: b, note: 'unused' }]),
      'pipeline.yaml': {
        models: { expert: { provider: 'scripted', policy: 'expert' } },
        stages: {
          one: loadQa('one.jsonl', { instruction: text(300) }),
          two: loadQa('two.jsonl'),
          three: {
            use: 'load',
            task: 'template',
            path: 'three.jsonl',
            options: { system: text(50), prompt: 'Q: {{ask}} Be brief.' },
          },
          problems: { use: 'select', from: ['one', 'two', 'three'], dedupe },
          replies: { use: 'rollout', from: ['one', 'two'], model: 'expert', samples: 3 },
          rows: { use: 'select', from: 'replies', dedupe },
          twice: { use: 'select', from: ['one', 'problems'], dedupe },
        },
      },
    });
    await runCounted(project);
    const asked = (stage: string) => project.column(`select data ->> 'question' from stage.${stage}`);
    expect(await asked('problems')).toEqual([a, b, c]);
    expect(await asked('twice')).toEqual([a, b, c]);
    expect(await asked('rows')).toEqual([a, a, a, b, b, b, c, c, c]);
    expect(
      await project.column("select drop_reason || ' ' || drop_detail from dropped where stage = 'problems'"),
    ).toEqual(
      await project.column("select 'duplicate of problem ' || problem_id || ' from one' from stage.one"),
    );
  },
);

test('instructions and passages inside the data make no copies, and hide none', async () => {
  const { text, edited } = writer(2);
  const examples = many(3, () => `Q: ${text(30)} A: Let us think step by step.`).join(' ');
  const [rules, passage] = [text(150), text(120)];
  const stories = many(20, () => text(40));
  const distinct = [
    ...stories.map((story) => `${rules} ${story}`),
    ...many(
      40,
      (index) => `${examples} Q: What is ${index % 8} + ${index >> 3}? A: Let us think step by step.`,
    ),
    ...many(6, () => `${passage} ${text(6)}?`),
    ...many(20, () => text(30)),
  ];
  const copies = stories.slice(0, 5).map((story) => `${rules} ${edited(story, 1)}`);
  expect(await keptOf([...distinct, ...copies], NEAR)).toEqual(distinct);
});

test('many copies of one problem are not taken for an instruction', async () => {
  const { text, edited } = writer(3);
  const originals = many(4, () => text(80));
  const [first, second, third, fourth] = originals as [string, string, string, string];
  const copies = [
    ...many(200, () => edited(first, 1)),
    ...many(6, () => edited(second, 2)),
    ...many(9, () => `${third} ${text(2)}`),
    `Please: ${fourth}`,
  ];
  expect(await keptOf([...originals, ...copies], NEAR)).toEqual(originals);
});

test('generated problems, games and their turns all stay', async () => {
  const sources = {
    sums: {
      use: 'generate',
      task: 'arithmetic',
      count: 1500,
      difficulty: { very_easy: 2, medium: 1, very_hard: 1 },
    },
    positions: { use: 'generate', task: 'hanabi', count: size(12, 300) },
    pair: { use: 'generate', task: 'hanabi', count: 2, options: { positionsPerGame: 1, style: 'watson' } },
    deals: { use: 'generate', task: 'hanabi-game', count: 2, options: { maxTurns: 6 } },
    turns: { use: 'turns', from: 'games' },
  };
  const project = new Project({
    'pipeline.yaml': {
      models: { bot: { provider: 'scripted', policy: 'literal' } },
      stages: {
        ...sources,
        games: { use: 'rollout', from: 'deals', model: 'bot', samples: 2 },
        ...Object.fromEntries(
          Object.keys(sources).map((from) => [`kept_${from}`, { use: 'select', from, ...NEAR }]),
        ),
        again: sources.deals,
        merged: { use: 'select', from: ['deals', 'again'], dedupe: 'exact' },
      },
    },
  });
  await runCounted(project);
  expect(await project.sql('select stage, origin, count(*) as rows from dropped group by all')).toEqual([
    { stage: 'merged', origin: 'again', rows: 2 },
  ]);
});

test("a user's conversations differ by any message, and none copies its own beginning", async () => {
  const { text, edited } = writer(4);
  const chat = [text(100), 'Yes.', 'Go on.', 'Done.', 'Why?'];
  const rows = [
    chat.slice(0, 1),
    chat.slice(0, 3),
    chat,
    [text(100), ...chat.slice(1)],
    [edited(chat[0] as string, 1), ...chat.slice(1)],
  ];
  const project = new Project({
    'task.ts': `import { defineTask, z } from 'rollmill';
      export default defineTask({
        name: 'chat', summary: 'Talk.', data: z.object({ said: z.array(z.string()) }), score: () => 1,
        prompt: ({ said }) => [{ role: 'system', content: '${text(200)}' }, ...said.map((content, at) => ({ role: at % 2 ? 'assistant' : 'user', content }))],
      });`,
    'rows.jsonl': jsonl(rows.map((said) => ({ said }))),
    'pipeline.yaml': {
      stages: {
        made: { use: 'load', task: './task.ts', path: 'rows.jsonl' },
        kept: { use: 'select', from: 'made', ...NEAR },
      },
    },
  });
  await runCounted(project);
  expect(await project.column('select ordinal from stage.kept')).toEqual([0, 1, 2, 3]);
});

test('as a file grows, the problems that were kept stay, each in its split', async () => {
  const { text, edited } = writer(5);
  const first = many(100, () => text(60));
  const project = new Project({
    'rows.jsonl': qaFile(first),
    'pipeline.yaml': {
      stages: {
        made: loadQa('rows.jsonl'),
        kept: { use: 'select', from: 'made', ...NEAR, split: { train: 0.5, test: 0.5 } },
      },
    },
  });
  await project.run();
  const before = await project.sql('select problem_id, split from stage.kept');
  project.write('rows.jsonl', qaFile([...first, ...first.map((original) => edited(original, 1)), text(60)]));
  await runCounted(project);
  expect(await project.sql('select problem_id, split from stage.kept')).toEqual([
    ...before,
    expect.anything(),
  ]);
});

test('code that differs in indentation, and prompts that differ in their tools, are no duplicates', async () => {
  const code = ['for x in xs:\n    a()\n    b()', 'for x in xs:\n    a()\nb()'];

  const rows = ['book', 'cancel'].map((name) => ({
    prompt: 'Rome, please.',
    tools: [{ type: 'function', function: { name } }],
  }));
  const stages = {
    made: { use: 'load', task: 'chat', rows: [...rows, ...code.map((prompt) => ({ prompt }))] },
    kept: { use: 'select', from: 'made', dedupe: 'exact' },
  };
  const project = new Project({ 'pipeline.yaml': { stages } });
  await project.run();
  expect(await project.column('select count(*) from stage.kept')).toEqual([4]);
});

import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { globSync } from 'tinyglobby';
import { describe, expect, type TestContext, test } from 'vitest';
import { MISSING_FIELDS, mockAtropos } from '../support/atropos.ts';
import { need, size, until } from '../support/environment.ts';
import {
  assistant,
  dropped,
  exported,
  exportStages,
  type Logged,
  loggedProject,
  system,
  user,
} from '../support/exports.ts';
import { jsonl, Project, start } from '../support/project.ts';
import { python, runPython } from '../support/python.ts';
import { MODEL_CACHE, SMOLLM } from '../support/real-model.ts';
import { AB, codes, END, TINY_TOKENIZER } from '../support/tokenizer.ts';

const atropos = { format: 'atropos', tokenizer: './tiny' };

function tinyProject(rows: Logged[], out = {}, stages = {}) {
  const project = loggedProject(rows, { ...stages, ...exportStages({ out: { ...atropos, ...out } }) });
  for (const [name, content] of Object.entries(TINY_TOKENIZER)) project.write(name, content);
  return project;
}

const twoEach = (problems: number, padding = '') =>
  Array.from({ length: 2 * problems }, (_, index) => ({ n: index >> 1, said: `${padding}${index % 2}` }));

const altered = (columns: string) => ({
  altered: { use: 'sql', from: 'scored', query: `select ${columns} from scored` },
});

const PROMPT = [...codes('u:Say 0'), END, ...codes('\na:')];
const over = (value: number) => PROMPT.map(() => value);

test('a group holds each reply with its tokens, mask, score and advantage', async () => {
  const project = tinyProject(twoEach(1), { from: 'altered' }, altered('*, reward - 0.5 as advantage'));
  await project.run();
  const replies = ['0', '1'].map((said) => [...codes(said), END, 10]);
  expect(exported(project, 'out')).toEqual([
    {
      tokens: replies.map((reply) => [...PROMPT, ...reply]),
      masks: replies.map((reply) => [...over(-100), ...reply]),
      scores: [0, 1],
      advantages: [-0.5, 0.5].map((advantage) => [...over(0), advantage, advantage, advantage]),
      messages: ['0', '1'].map((said) => [user('Say 0'), assistant(said)]),
    },
  ]);
});

test('a reply that was cut off does not end in a stop', async () => {
  const out = { from: 'altered', include: ['truncated'] };
  const project = tinyProject([{ n: 0, said: '1' }], out, altered("* replace ('truncated' as status)"));
  await project.run();
  expect(exported(project, 'out')[0].masks).toEqual([[...over(-100), ...codes('1')]]);
});

test('log-probabilities lie on the tokens that were sampled, or the reply is left out', async () => {
  const sampled = [`[${AB}, 49, ${END}]`, '[120, 121, 49]', 'null', '[97, 98, 9999]'];
  const logprobs = `case when sample < 4 then {'tokens': [${sampled}][sample + 1], 'values': [-0.1, -0.2, -0.3]::double[]} end`;
  const rows = Array.from({ length: 5 }, () => ({ n: 0, said: 'ab1' }));
  const project = tinyProject(rows, { from: 'altered' }, altered(`*, ${logprobs} as logprobs`));
  const run = await project.run();
  expect(exported(project, 'out')).toMatchObject([
    {
      tokens: [[...PROMPT, AB, 49, END]],
      masks: [[...over(-100), AB, 49, END]],
      inference_logprobs: [[...over(1), -0.1, -0.2, -0.3]],
    },
  ]);
  expect(Object.entries(dropped(run, 'out'))).toEqual([
    [expect.stringContaining('the sampled tokens do not spell the reply'), 2],
    [expect.stringContaining('the reply has no log-probabilities'), 1],
    [expect.stringContaining('the server did not say which tokens'), 1],
  ]);
  await expect(project.run({ set: { 'stages.out.system': 'drop' } })).rejects.toThrow(
    'only for the text as it was sampled',
  );
  await project.run({ set: { 'stages.out.logprobs': false } });
  expect(exported(project, 'out').map((group) => [group.scores.length, group.inference_logprobs])).toEqual([
    [5, undefined],
  ]);
});

test('long replies, odd ones out and what the template cannot hold are counted', async () => {
  const rows = [
    ...['1', '2', '3', '4', '5', 'much too long 6'].map((said) => ({ n: 0, said })),
    { n: 1, said: '1', chat: [system('No.'), user('a')] },
    { n: 2, said: '1', chat: [user('!')] },
  ];
  const project = tinyProject(rows, { groupSize: 2, maxTokens: 20 });
  const refusal = "{% if messages[0].role == 'system' %}{{ raise_exception('No system role') }}{% endif %}";
  const rewrite = "{% if messages[-1].content == '!' %}!{% endif %}";
  project.write(
    'tiny/chat_template.jinja',
    refusal + rewrite + TINY_TOKENIZER['tiny/tokenizer_config.json'].chat_template,
  );
  const run = await project.run();
  expect(
    exported(project, 'out')
      .map(({ scores }) => scores)
      .toSorted(),
  ).toEqual([
    [1, 2],
    [3, 4],
  ]);
  expect(dropped(run, 'out')).toEqual({
    'longer than "maxTokens" (20)': 1,
    'too few replies are left for a group of "groupSize"': 1,
    'the chat template refused it: No system role': 1,
    'the chat template rewrites earlier text, so no mask would be right': 1,
  });
});

/** Runs a project that names SmolLM2's tokenizer. Without the hub, the test is skipped. */
async function runWithHub(context: TestContext, project: Project) {
  process.env.ROLLMILL_CACHE = MODEL_CACHE;
  const run = await project.run().catch((error: Error) => {
    if (!/Cannot reach|answered \d+|broke off/.test(error.message)) throw error;
  });
  return need(context, run || undefined, `${SMOLLM} from the Hugging Face hub`);
}

const GAME = `import { defineTask, z } from 'rollmill';
export default defineTask({
  name: 'game', summary: '', data: z.object({ n: z.int() }), generate: (random) => ({ n: random.int(1, 999) }),
  prompt: () => 'Count down.',
  environment: {
    conversation: true, reset: ({ n }) => ({ n }), render: ({ n }) => 'It is ' + n + '.', parse: () => ({ action: 1 }),
    step: (state) => ({ reward: state.n--, terminated: false }), maxSteps: () => 3,
    policies: { expert: () => 1 }, say: ({ n }) => '<think>One less.</think>Then ' + (n - 1),
  },
  score: () => ({ criteria: { a: 1 } }), weights: { a: 1 },
});`;

test.each([true, false])(
  "each step's reward is shared among its tokens (conversation: %s)",
  async (isOne) => {
    const project = new Project({
      ...TINY_TOKENIZER,
      'game.ts': GAME.replace('random.int(1, 999)', '8').replace(
        'conversation: true',
        `conversation: ${isOne}`,
      ),
      'pipeline.yaml': {
        models: { expert: { provider: 'scripted', policy: 'expert' } },
        stages: {
          made: { use: 'generate', task: './game.ts', count: 1 },
          played: { use: 'rollout', from: 'made', model: 'expert' },
          scored: { use: 'score', from: 'played' },
          ...exportStages({ out: { ...atropos, reasoning: 'drop', stepRewards: true } }),
        },
      },
    });
    await project.run();
    const shares = exported(project, 'out').flatMap(({ masks: [mask], advantages: [own] }) => {
      expect(own.map(Boolean)).toEqual(mask.map((token: number) => token !== -100));
      return own.filter(Boolean);
    });
    // The steps earn 8, 7 and 6, and "Then 7", its end and a newline are 8 tokens.
    expect(shares.toSorted()).toEqual([6, 7, 8].flatMap((reward) => Array(8).fill(reward / 8)));
  },
);

test("tokens and masks equal those from Python's tokenizer, by Atropos's own code", async (context) => {
  python(context);
  const piece = fc.oneof(
    fc.string({ unit: 'grapheme', maxLength: 6 }),
    fc.lorem({ maxCount: 4 }),
    fc.constantFrom(
      ' ',
      '   ',
      '\n',
      '\n\n',
      '\r\n',
      '\t',
      "I'll",
      "'S",
      '3.14159',
      '²',
      '<|im_end|>',
      '{{ x }}',
      '日本語',
      '\u00a0',
      '\u2028',
    ),
  );
  const text = fc.array(piece, { minLength: 1, maxLength: 12 }).map((pieces) => pieces.join(''));
  const rows = fc
    .sample(fc.tuple(text, text, fc.nat(2)), { seed: 3, numRuns: size(200, 5000) })
    .map(([asked, said, kind], n) => ({
      n,
      chat: [
        ...([[], [system('Be brief.')], [user('Hi'), assistant('Hello')]][kind] as object[]),
        user(`${n}${asked}`),
      ],
      said: `${said} 1`,
    }));
  const smol = { format: 'atropos', tokenizer: SMOLLM };
  const project = loggedProject(rows, {
    games: { use: 'generate', task: './game.ts', count: 3 },
    played: { use: 'rollout', from: 'games', model: 'bot' },
    judged: { use: 'score', from: 'played' },
    ...exportStages({ single: smol, whole: { ...smol, from: 'judged' } }),
  });
  project.write('game.ts', GAME);
  const pipeline = JSON.parse(project.read('pipeline.yaml'));
  project.write('pipeline.yaml', {
    ...pipeline,
    models: { ...pipeline.models, bot: { provider: 'scripted', policy: 'expert' } },
  });
  await runWithHub(context, project);

  const [file] = globSync(`models/${SMOLLM.replace('/', '--')}/*/tokenizer.json`, { cwd: MODEL_CACHE });
  const tokenizer = dirname(join(MODEL_CACHE, file as string));
  const sequences = (name: string) =>
    exported(project, name).map(({ tokens, masks }) => ({ tokens: tokens[0], masks: masks[0] }));
  const job = (name: string) => ({
    tokenizer,
    loader: 'PreTrainedTokenizerFast',
    allTurns: name === 'whole',
    chats: exported(project, name).map(({ messages }) => messages[0]),
  });
  // AutoTokenizer drops a rule for digits from this model's tokenizer.json, and saves it without.
  project.write('jobs.json', [
    job('single'),
    job('whole'),
    { ...job('single'), loader: 'AutoTokenizer', saveTo: 'saved' },
  ]);
  const [single, whole, saved] = await runPython(context, project, 'tokenize_chats.py', ['jobs.json']);
  expect([single.length, whole.length]).toEqual([rows.length, 3]);
  expect([sequences('single'), sequences('whole')]).toEqual([single, whole]);
  await project.run({ set: { 'stages.single.tokenizer': 'saved' } });
  expect(sequences('single')).toEqual(saved);
});

test('the real Atropos server takes our groups and gives them back in a batch', async (context) => {
  const logprobs = `{'tokens': [ascii(reply), ${END}], 'values': [-0.5, -0.25]::double[]}`;
  const project = tinyProject(
    twoEach(4),
    { from: 'altered' },
    altered(`*, ${logprobs} as logprobs, reward - 0.5 as advantage`),
  );
  const serve = ['-m', 'uvicorn', 'atroposlib.api.server:app', '--host', '127.0.0.1', '--port', '0'];
  const { output } = start(python(context), serve, project.folder);
  const url = (await until(() => /running on (\S+)/.exec(output.stderr)?.[1])) as string;
  const settings = { wandb_group: 'g', wandb_project: 'p', checkpoint_dir: 'c', save_checkpoint_interval: 9 };
  await fetch(`${url}/register`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ ...settings, batch_size: 8, max_token_len: 64, starting_step: 0, num_steps: 9 }),
  });
  // As the trainer, the test asks for its first batch only once the export is waiting.
  const batch = async () =>
    ((await (await fetch(`${url}/batch`)).json()) as { batch: object[] | null }).batch;
  const run = await project.run({ set: { 'stages.out.feed': url }, onMessage: () => void batch() });
  expect([run.status, run.notes]).toEqual(['complete', [`out: sent 4 groups to ${url}.`]]);
  expect(await batch()).toMatchObject(exported(project, 'out'));
  expect(await batch()).toBe(null);
});

describe('feeding a trainer', () => {
  const prompts = ({ groups }: Awaited<ReturnType<typeof mockAtropos>>) =>
    groups.map(({ messages }) => messages[0]?.[0]?.content);

  test('sends the training split once, and later only new groups, unless it is a fresh attempt', async (context) => {
    const api = await mockAtropos(context);
    const split = altered("*, if(ordinal = 0, 'test', 'train') as split");
    const project = tinyProject(twoEach(3), { from: 'altered', feed: api.url }, split);
    await project.run();
    expect(api.groups).toEqual(exported(project, 'out', 'train').map((group) => ({ ...group, env_id: 0 })));
    expect(api.paths).toEqual(['/info', '/register-env', '/scored_data_list', '/disconnect-env']);
    expect(api.registered).toEqual([
      { desired_name: 'out', group_size: 2, max_token_length: 2048, weight: 1 },
    ]);
    expect(project.read('out/README.md')).not.toContain(api.url);

    expect((await project.run()).notes).toEqual([
      expect.stringContaining('already had 2 groups from an earlier run'),
    ]);
    project.write('rows.jsonl', jsonl(twoEach(4)));
    await project.run({ set: { 'stages.scored.weights.points': 2 } });
    expect(prompts(api).toSorted()).toEqual(['Say 1', 'Say 2', 'Say 3']);
    await project.run({ fresh: ['out'] });
    expect(api.groups.length).toBe(6);
  });

  test('sends nothing for a limited or gated run, or what the trainer could not use', async (context) => {
    const api = await mockAtropos(context);
    const project = tinyProject([...twoEach(2), { n: 9, said: `${'x'.repeat(2048)}1` }], { feed: api.url });
    await project.run({ limit: 1 });
    await project.run({ set: { gates: [{ name: 'never', sql: 'select false' }] } });
    expect(api.paths).toEqual([]);
    await expect(project.run()).rejects.toThrow('Set "maxTokens: 2047"');
    project.write('rows.jsonl', jsonl(['1', '2', '3'].map((said) => ({ n: 0, said }))));
    await expect(project.run()).rejects.toThrow('batches of 4, which groups of 3 cannot fill');
    expect(api.paths).toEqual(['/info', '/info']);
  });

  test('shows a refusal, and the next run sends just what is missing', async (context) => {
    const api = await mockAtropos(context);
    const project = tinyProject(twoEach(30, 'x'.repeat(1000)), { feed: api.url });
    api.fault = () => (api.groups.length > 0 ? MISSING_FIELDS : undefined);
    const ended = await project.cli(['run', 'pipeline.yaml']);
    expect([ended.code, ended.stdout + ended.stderr]).toEqual([
      1,
      expect.stringMatching(/answered 422: .*Field required/),
    ]);
    api.fault = () => undefined;
    expect((await project.run()).status).toBe('complete');
    expect([api.groups.length, new Set(prompts(api)).size]).toEqual([30, 30]);
  });

  test('never repeats a request whose answer was lost, and says so', async (context) => {
    const api = await mockAtropos(context);
    const project = tinyProject(twoEach(30, 'x'.repeat(1000)), { feed: api.url });
    api.fault = () => 'lost';
    expect((await project.run({ fresh: ['out'] })).status).toBe('incomplete');
    const doubtful = api.groups.length;
    api.fault = () => undefined;
    const { notes } = await project.run({ fresh: ['out'] });
    expect(notes).toContainEqual(expect.stringContaining(`never learnt whether ${doubtful} groups arrived`));
    expect([doubtful < 30, api.groups.length, new Set(prompts(api)).size]).toEqual([true, 30, 30]);
  });

  test('gives up on a trainer that does not start, and goes on when it has', async (context) => {
    const api = await mockAtropos(context);
    const project = tinyProject(twoEach(2), { feed: api.url, patience: 0.05 });
    api.isStarted = false;
    expect(await project.run()).toMatchObject({
      status: 'incomplete',
      reason: expect.stringContaining('No trainer has started'),
    });
    api.isStarted = true;
    await project.run();
    expect(api.groups.length).toBe(2);
  });
});

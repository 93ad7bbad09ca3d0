import { readdirSync, readFileSync } from 'node:fs';
import { tableFromIPC } from 'apache-arrow';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import {
  assistant,
  dataFiles,
  dropped,
  exported,
  exportStages,
  loggedProject,
  system,
  user,
} from '../support/exports.ts';
import { mockServer, qaProject } from '../support/server.ts';
import { sumsProject } from '../support/tasks.ts';

const CHAT = [system('Rules.'), user('Hi'), assistant('Hello'), user('Say 7')];
// A user's columns must not be taken for names in our SQL.
const OTHERS = { m: 1, place: 1, member: 1, prompt: 1, completion: 1, rowid: 1 };
const ROWS = [
  { n: 7, chat: CHAT, said: '<think>Hm.</think>Good 1' },
  { n: 7, chat: CHAT, said: 'Bad 0', ...OTHERS },
];
const PROMPT = [system('Be brief.\n\nRules.'), ...CHAT.slice(1)];
const [GOOD, BAD] = [assistant('<think>\nHm.\n</think>\n\nGood 1'), assistant('Bad 0')];
const PROBLEM = JSON.stringify({ task: 'own', origin: 'made', data: { n: 7, chat: CHAT } });

const shared = (value: string) => [
  { from: 'system', value: 'Be brief.\n\nRules.' },
  { from: 'human', value: 'Hi' },
  { from: 'gpt', value: 'Hello' },
  { from: 'human', value: 'Say 7' },
  { from: 'gpt', value },
];

const EXPECTED = {
  chat: [GOOD, BAD].map((reply) => ({ messages: [...PROMPT, reply] })),
  'prompt-completion': [GOOD, BAD].map((reply) => ({ prompt: PROMPT, completion: [reply] })),
  prompt: [{ prompt: PROMPT, answer: '7', problem: PROBLEM }],
  preference: [{ prompt: PROMPT, chosen: [GOOD], rejected: [BAD] }],
  unpaired: [
    { prompt: PROMPT, completion: [GOOD], label: true },
    { prompt: PROMPT, completion: [BAD], label: false },
  ],
  'openai-sft': [GOOD, BAD].map((reply) => ({ messages: [...PROMPT, reply] })),
  'openai-dpo': [{ input: { messages: PROMPT }, preferred_output: [GOOD], non_preferred_output: [BAD] }],
  'openai-rft': [{ messages: PROMPT, answer: '7', problem: PROBLEM }],
  alpaca: [GOOD, BAD].map(({ content }) => ({
    instruction: 'Say 7',
    input: '',
    output: content,
    system: 'Be brief.\n\nRules.',
    history: [['Hi', 'Hello']],
  })),
  sharegpt: [GOOD, BAD].map(({ content }) => ({ conversations: shared(content) })),
  verl: [
    {
      data_source: 'own',
      prompt: PROMPT,
      ability: 'own',
      reward_model: { style: 'rule', ground_truth: PROBLEM },
      extra_info: { split: 'train', index: 0, problem_id: expect.any(String) },
    },
  ],
  verifiers: [{ prompt: PROMPT, answer: '7', info: PROBLEM }],
};

test('each format spells a prompt of several turns and its replies as its trainer reads them', async () => {
  const formats = Object.keys(EXPECTED);
  const stages = exportStages(
    Object.fromEntries(formats.map((format) => [format, { format, shuffle: false }])),
  );
  const project = loggedProject(ROWS, stages, { system: 'Be brief.' });
  await project.run();
  expect(Object.fromEntries(formats.map((format) => [format, exported(project, format)]))).toEqual(EXPECTED);
  expect(await project.column('select chosen from stage.preference')).toEqual([[GOOD]]);
  expect(JSON.parse(project.read('sharegpt/dataset_info.json'))).toEqual({
    sharegpt_train: {
      file_name: 'data/train-00000-of-00001.jsonl',
      formatting: 'sharegpt',
      columns: { messages: 'conversations' },
    },
  });
});

test('reasoning and the system message go where they are asked to', async () => {
  const chat = { format: 'chat', shuffle: false };
  const stages = exportStages({
    dropped: { ...chat, reasoning: 'drop', system: 'drop' },
    keyed: { ...chat, reasoning: 'key', reasoningKey: 'thinking', system: { replace: "It's new." } },
  });
  const project = loggedProject(ROWS, stages, { system: 'Be brief.' });
  const { notes } = await project.run();
  expect(exported(project, 'dropped')[0].messages).toEqual([...CHAT.slice(1), assistant('Good 1')]);
  expect(exported(project, 'keyed')[0].messages).toEqual([
    ...[system("It's new."), ...CHAT.slice(1)].map((message) => ({ ...message, thinking: null })),
    { ...assistant('Good 1'), thinking: 'Hm.' },
  ]);
  expect(notes).toEqual(['keyed: 1 of 2 replies have no reasoning.']);
});

test('a row that a format cannot hold is counted and explained', async () => {
  const rows = [
    { n: 1, said: 'Fine 1' },
    { n: 2, said: 'Twice 1', chat: [user('a'), user('b')] },
    { n: 3, said: 'Begun 1', chat: [user('a'), assistant('b')] },
    { n: 4, said: 'Rules alone 1', chat: [system('a')] },
    { n: 5, said: null },
    { n: 6, said: 'No number' },
  ];
  const stages = exportStages({
    sharegpt: { format: 'sharegpt' },
    alpaca: { format: 'alpaca' },
    rft: { format: 'openai-rft' },
    chat: { format: 'chat', system: 'drop', include: ['unscored'] },
  });
  const run = await loggedProject(rows, stages).run();
  const outOfTurn = {
    failed: 1,
    unscored: 1,
    'its messages do not alternate between the user and the assistant': 3,
  };
  expect(Object.keys(stages).map((name) => dropped(run, name))).toEqual([
    outOfTurn,
    outOfTurn,
    { 'the prompt does not end with a user message': 2 },
    { failed: 1, 'the prompt has no message': 1 },
  ]);
  expect(run.exports.map(({ rows }) => rows)).toEqual([1, 1, 4, 4]);
});

test('a split whose rows are all left out has no file, and a name that no split can have is refused', async () => {
  const parts = (name: string) => `select *, if(reward is null, 'gone', '${name}') as split from scored`;
  const project = loggedProject(
    [
      { n: 1, said: '1' },
      { n: 2, said: null },
    ],
    {
      parts: { use: 'sql', from: 'scored', query: parts('dev') },
      ...exportStages({ out: { from: 'parts', format: 'chat' } }),
    },
  );
  await project.run();
  await expect(project.run({ set: { 'stages.parts.query': parts('../up') } })).rejects.toThrow(
    'cannot name a split',
  );
  expect(readdirSync(project.path('out'), { recursive: true }).toSorted()).toEqual([
    '.rollmill-export.json',
    'README.md',
    'data',
    'data/dev-00000-of-00001.jsonl',
  ]);
  expect(readdirSync(project.folder).filter((name) => name.includes('rollmill-new'))).toEqual([]);
});

test('unpaired labels by "threshold", or else by the verdict', async () => {
  const unpaired = { format: 'unpaired', shuffle: false };
  const project = loggedProject(
    [0.2, 0.3, 0.5].map((reward, n) => ({ n, said: String(reward) })),
    {
      judged: { use: 'sql', from: 'scored', query: 'select * replace (reward < 0.3 as correct) from scored' },
      ...exportStages({
        plain: unpaired,
        low: { ...unpaired, threshold: 0.3 },
        verdict: { ...unpaired, from: 'judged' },
      }),
    },
  );
  await project.run();
  expect(
    ['plain', 'low', 'verdict'].map((name) => exported(project, name).map(({ label }) => label)),
  ).toEqual([
    [false, false, true],
    [false, true, true],
    [true, false, false],
  ]);
});

test('training rows are shuffled by the seed alone, and none is lost', async () => {
  const rows = Array.from({ length: 50 }, (_, n) => ({ n, said: `${n} 1` }));
  const project = loggedProject(rows, exportStages({ out: { format: 'chat' } }));
  async function order(seed: number) {
    await project.run({ set: { seed } });
    return exported(project, 'out').map(({ messages }) => Number.parseInt(messages[1].content, 10));
  }
  const [first, second] = [await order(1), await order(2)];
  project.remove('.rollmill');
  project.remove('out');
  expect(await order(1)).toEqual(first);
  expect(second).not.toEqual(first);
  expect(first).not.toEqual(rows.map(({ n }) => n));
  expect(first.toSorted((a, b) => a - b)).toEqual(rows.map(({ n }) => n));
});

test('CSV keeps formulas as text just as "rollmill sql" does, and Arrow keeps them as they are', async () => {
  const texts = ['=1+1', '+x', '-x', '@x', '\tx', '\rx', '-1.5', '-1\n', 'a,"b"\nc', '', 'é😀'];
  const project = loggedProject(
    texts.map((said, n) => ({ n, said })),
    {
      table: { use: 'sql', from: 'made', query: `select said as "=said", -ordinal as n, messages from made` },
      ...exportStages({ csv: { from: 'table', file: 'csv' }, arrow: { from: 'table', file: 'arrow' } }),
    },
  );
  await project.run();
  const cells = parse(readFileSync(dataFiles(project, 'csv')[0] as string));
  const guarded = ["'=1+1", "'+x", "'-x", "'@x", "'\tx", "'\rx", '-1.5', "'-1\n", 'a,"b"\nc', '', 'é😀'];
  expect(cells).toEqual([
    ["'=said", 'n', 'messages'],
    ...guarded.map((text, n) => [text, String(0 - n), JSON.stringify([user(`Say ${n}`)])]),
  ]);
  const printed = await project.cli([
    'sql',
    '--format',
    'csv',
    'select * exclude (run, stage) from stage.csv',
  ]);
  expect(parse(printed.stdout)).toEqual(cells);
  const table = tableFromIPC(readFileSync(dataFiles(project, 'arrow')[0] as string));
  expect([...(table.getChild('=said') ?? [])]).toEqual(texts);
});

test.for([
  [{ 'stages.a.where': 'false' }, '"a" kept none of 3 rows (3 dropped: not (false))'],
  [
    { 'stages.b.query': 'select * from a limit 0' },
    '"b" kept none of 3 rows (3 dropped: the query gave fewer rows)',
  ],
  [{}, '"out" kept none of 3 rows (3 dropped: no other reply has the same prompt and system message)'],
] as const)('an empty export names the step that emptied it: %j', async ([set, reason]) => {
  const project = sumsProject(3, {
    a: { use: 'select', from: 'scored' },
    b: { use: 'sql', from: 'a', query: 'select * from a' },
    ...exportStages({ out: { from: 'b', format: 'preference' } }),
  });
  expect((await project.run({ set })).exports).toMatchObject([
    { published: false, reason: `it has no rows, since ${reason}` },
  ]);
});

test.for([
  [
    { format: 'chat', pairs: 2 },
    'pairs: The format "chat" has no use for it. Remove it, or choose from: preference, openai-dpo.',
  ],
  [{ format: 'rows', shuffle: true }, 'shuffle: The format "rows" has no use'],
  [{ format: 'prompt', reasoning: 'drop' }, 'reasoning: The format "prompt" has no use'],
  [{ format: 'alpaca', reasoning: 'key' }, 'no room for such a key'],
  [{ format: 'chat', reasoningKey: 'thinking' }, 'only with "reasoning: key"'],
  [{ format: 'chat', reasoning: 'key', reasoningKey: 'Content' }, 'Give a new key'],
  [{ format: 'chat', system: 'dorp' }, 'Give "keep", "drop" or { replace: TEXT }.'],
  [{ format: 'preference', include: ['unscored'] }, 'needs a reward for every reply'],
  [{ format: 'preference', from: 'replies' }, 'Put a score stage between them.'],
  [{ format: 'atropos' }, 'tokenizer: Missing.'],
  [{ format: 'atropos', tokenizer: './nowhere' }, 'There is no folder'],
  [{ format: 'atropos', tokenizer: '.' }, 'has no tokenizer.json'],
  [{ format: 'atropos', tokenizer: '.', logprobs: true }, 'Set "logprobs: true" on the rollout.'],
  [{ format: 'atropos', tokenizer: '.', feed: '127.0.0.1:8000' }, 'Give the address of an Atropos API'],
] as const)('%j is refused before any call', async ([out, message]) => {
  const server = await mockServer();
  await expect(qaProject(server.url, 1, { stages: exportStages({ out }) }).run()).rejects.toThrow(message);
  expect(server.calls).toEqual([]);
});

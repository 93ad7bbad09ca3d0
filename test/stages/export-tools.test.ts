import { expect, test } from 'vitest';
import { assistant, dropped, exported, exportStages, system, user } from '../support/exports.ts';
import { jsonl, Project } from '../support/project.ts';
import { runPython } from '../support/python.ts';
import { completion, mockServer } from '../support/server.ts';
import { TINY_TOKENIZER } from '../support/tokenizer.ts';

const WEATHER = {
  name: 'weather',
  parameters: { type: 'object', properties: { city: { type: 'string', default: null } } },
};
const TOOLS = [{ type: 'function', function: WEATHER }];

const call = (id: string, given: unknown) => ({
  id,
  type: 'function',
  function: { name: 'weather', arguments: given },
});
const [OSLO, ROME, BERN] = [{ city: 'Oslo', unit: null }, { city: 'Rome' }, { city: 'Bern' }];

/** As OpenAI's API logs it. */
const PROMPT = [
  user('Oslo and Rome?'),
  { role: 'assistant', tool_calls: [call('a', JSON.stringify(OSLO)), call('b', JSON.stringify(ROME))] },
  { role: 'tool', content: '3', tool_call_id: 'a' },
  { role: 'tool', content: '21', tool_call_id: 'b' },
  assistant('Cold and warm.'),
  user('And Bern?'),
];
const CALLING = { role: 'assistant', content: 'One moment.', tool_calls: [call('c', JSON.stringify(BERN))] };
const PLAIN = [user('Hi'), assistant('Hello')];

const TRL_PROMPT = [
  PROMPT[0],
  { role: 'assistant', content: '', tool_calls: [call('a', OSLO), call('b', ROME)] },
  ...PROMPT.slice(2, 4).map((answer) => ({ ...answer, name: 'weather' })),
  ...PROMPT.slice(4),
];
const TRL_CALLING = { ...CALLING, tool_calls: [call('c', BERN)] };

const LOGS = [
  { messages: [...PROMPT, CALLING], tools: TOOLS, score: 1 },
  { messages: [...PROMPT, assistant('No idea.')], tools: TOOLS, score: 0 },
  { messages: PLAIN, score: 1 },
];

function logProject(logs: object[], exports: Record<string, object>, models = {}, stages = {}) {
  const inOrder = Object.entries(exports).map(([name, settings]) => [
    name,
    { format: name, shuffle: false, ...settings },
  ]);
  return new Project({
    ...TINY_TOKENIZER,
    'logs.jsonl': jsonl(logs),
    'pipeline.yaml': {
      models: { logged: { provider: 'column', column: 'messages' }, ...models },
      stages: {
        logs: { use: 'load', task: 'chat', path: 'logs.jsonl', columns: { conversation: 'messages' } },
        replies: { use: 'rollout', from: 'logs', model: 'logged' },
        scored: { use: 'score', from: 'replies', column: 'score' },
        ...stages,
        ...exportStages(Object.fromEntries(inOrder)),
      },
    },
  });
}

test("logged tool calls reach each format in that format's spelling, or are counted", async () => {
  const formats = [
    'openai-sft',
    'openai-dpo',
    'openai-rft',
    'chat',
    'prompt-completion',
    'preference',
    'unpaired',
    'prompt',
  ];
  const project = logProject(LOGS, {
    ...Object.fromEntries(
      [...formats, 'sharegpt', 'alpaca', 'verl', 'verifiers'].map((format) => [format, {}]),
    ),
    atropos: { tokenizer: './tiny' },
    keyed: { format: 'chat', reasoning: 'key', system: { replace: 'New.' } },
  });
  const run = await project.run();
  const first = (name: string) => exported(project, name)[0];
  const tools = TOOLS;
  expect(exported(project, 'openai-sft')).toEqual(
    LOGS.map(({ messages, tools = null }) => ({ messages, tools })),
  );
  expect(formats.slice(1).map(first)).toEqual([
    {
      input: { messages: PROMPT, tools },
      preferred_output: [CALLING],
      non_preferred_output: [assistant('No idea.')],
    },
    { messages: PROMPT, tools, answer: null, problem: expect.stringContaining('weather') },
    { messages: [...TRL_PROMPT, TRL_CALLING], tools },
    { prompt: TRL_PROMPT, completion: [TRL_CALLING], tools },
    { prompt: TRL_PROMPT, chosen: [TRL_CALLING], rejected: [assistant('No idea.')], tools },
    { prompt: TRL_PROMPT, completion: [TRL_CALLING], label: true, tools },
    { prompt: TRL_PROMPT, tools, answer: null, problem: expect.stringContaining('weather') },
  ]);
  expect(first('keyed').messages).toEqual([system('New.'), ...TRL_PROMPT, TRL_CALLING]);
  const shared = (given: object) => ({ name: 'weather', arguments: given });
  expect(first('sharegpt')).toEqual({
    conversations: [
      { from: 'human', value: 'Oslo and Rome?' },
      { from: 'function_call', value: JSON.stringify([shared(OSLO), shared(ROME)]) },
      { from: 'observation', value: '3\n21' },
      { from: 'gpt', value: 'Cold and warm.' },
      { from: 'human', value: 'And Bern?' },
      { from: 'function_call', value: `One moment.<tool_call>${JSON.stringify(shared(BERN))}</tool_call>` },
    ],
    tools: JSON.stringify([WEATHER]),
  });
  expect(project.read('sharegpt/dataset_info.json')).toContain('"tools": "tools"');
  const noRoom = { 'it uses tools, for which the format has no room': 2 };
  expect(['alpaca', 'verl', 'verifiers', 'atropos'].map((name) => dropped(run, name))).toEqual([
    noRoom,
    noRoom,
    noRoom,
    { 'the chat template leaves out tools': 2 },
  ]);
  expect(first('verl').prompt).toEqual([user('Hi')]);
});

test('the chat template is given the tools, and the arguments as an object', async () => {
  const project = logProject(LOGS.slice(0, 1), { atropos: { tokenizer: './tiny' } });
  const calls =
    '{% for c in m.tool_calls or [] %}{{ c.function.name }}({{ c.function.arguments.city }}){% endfor %}';
  project.write(
    'tiny/chat_template.jinja',
    `{{ tools[0].function.name }}{% for m in messages %}|{{ m.content }}${calls}{% endfor %}{% if add_generation_prompt %}|{% endif %}`,
  );
  await project.run();
  const [{ tokens, masks }] = exported(project, 'atropos');
  const spelt = (ids: number[]) => String.fromCharCode(...ids.filter((id) => id >= 0));
  expect([spelt(tokens[0]), spelt(masks[0])]).toEqual([
    'weather|Oslo and Rome?|weather(Oslo)weather(Rome)|3|21|Cold and warm.|And Bern?|One moment.weather(Bern)',
    'One moment.weather(Bern)',
  ]);
});

test("TRL's logs, with no ids, gain them; broken arguments go only where they are text; equal calls are no pair", async () => {
  const bare = (given: unknown, id?: string) => ({
    role: 'assistant',
    content: null,
    tool_calls: [{ id, function: { name: 'weather', arguments: given } }],
  });
  const logs = [
    {
      messages: [
        user('Rome?'),
        bare(ROME),
        { role: 'tool', name: 'weather', content: '21' },
        assistant('Warm.'),
      ],
      score: 1,
    },
    { messages: [user('Oslo?'), bare('{"city": ')], score: 1 },
    ...[0, 1].map((score) => ({ messages: [user('Bern?'), bare(BERN, `id${score}`)], score })),
  ];
  const project = logProject(logs, { 'openai-sft': {}, chat: {}, sharegpt: {}, 'openai-dpo': {} });
  const run = await project.run();
  const [first, second] = exported(project, 'openai-sft').map(({ messages }) => messages);
  const { id } = first[1].tool_calls[0];
  expect(first.slice(1, 3)).toEqual([
    { role: 'assistant', tool_calls: [call(expect.stringMatching(/^\w{9}$/), JSON.stringify(ROME))] },
    { role: 'tool', content: '21', tool_call_id: id },
  ]);
  expect(second[1].tool_calls[0].function.arguments).toBe('{"city": ');
  for (const name of ['chat', 'sharegpt'])
    expect(dropped(run, name)).toEqual({ 'the arguments of a tool call are no JSON object': 1 });
  expect(run.exports.at(-1)?.rows).toBe(0);
});

test('a model is sent the tools and earlier calls, and its own call is journaled, judged and exported', async () => {
  const server = await mockServer(({ body }) =>
    body.model === 'judge'
      ? '{"verdict": 10}'
      : completion({ content: null, tool_calls: CALLING.tool_calls }, 'tool_calls'),
  );
  const model = (name: string) => ({ provider: 'openai', model: name, baseUrl: server.url });
  const project = logProject(
    LOGS.slice(0, 1),
    { 'openai-sft': {} },
    { m: model('m'), judge: model('judge') },
    {
      replies: { use: 'rollout', from: 'logs', model: 'm', system: 'Be brief.' },
      scored: { use: 'score', from: 'replies', models: { judge: 'judge' } },
    },
  );
  await project.run();
  project.remove('.rollmill/keys');
  project.remove('openai-sft');
  await project.run();
  const [asked, judged] = server.calls;
  expect(server.calls.length).toBe(2);
  const sent = PROMPT.map((message) => ({ content: '', ...message }));
  expect([asked?.body.messages, asked?.body.tools]).toEqual([[system('Be brief.'), ...sent], TOOLS]);
  expect(judged?.prompt).toMatch(
    /"city":"Oslo".*<tool_call>\n\{"name": "weather", "arguments": \{"city":"Bern"\}\}/s,
  );
  expect(exported(project, 'openai-sft')[0].messages.at(-1)).toEqual({
    role: 'assistant',
    tool_calls: CALLING.tool_calls,
  });
});

test('a file without tools gains no column for them', async () => {
  const project = logProject(LOGS.slice(2), { chat: {} });
  await project.run();
  expect(exported(project, 'chat')).toEqual([{ messages: PLAIN }]);
});

test("Python's datasets loads tool calls from every kind of file, and so does load", async (context) => {
  const names = ['chat', 'openai-dpo'].flatMap((format) =>
    ['jsonl', 'parquet', 'arrow'].map((file) => [`${format}-${file}`, { format, file }] as const),
  );
  const project = logProject(LOGS, Object.fromEntries(names));
  await project.run();
  const loaded = await runPython(
    context,
    project,
    'load_datasets.py',
    names.map(([name]) => name),
  );
  for (const [name, { format }] of names)
    expect(loaded[name].train.rows, name).toEqual(exported(project, `${format}-jsonl`));

  const again = logProject(
    [],
    { chat: { from: 'replies' } },
    {},
    { scored: { use: 'select', from: 'replies' } },
  );
  await again.run({ set: { 'stages.logs.path': project.path('chat-parquet') } });
  expect(exported(again, 'chat')).toEqual(exported(project, 'chat-jsonl'));
});

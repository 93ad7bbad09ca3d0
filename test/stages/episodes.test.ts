import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { readLines } from '../support/environment.ts';
import { jsonl, Project } from '../support/project.ts';
import { type Call, completion, failure, mockServer } from '../support/server.ts';

/** Seats take turns to add 1 or 2 to a total, until it reaches the goal. */
const taskSource = (fields = '') => `import { defineTask, z } from 'rollmill';
export default defineTask({
  name: 'count', summary: 'Count up together.',
  options: { prompt: { limit: z.int().default(20) } },
  data: z.object({ goal: z.int(), seats: z.int() }),
  examples: [{ goal: 9, seats: 1 }],
  prompt: ({ goal }) => 'Reach ' + goal + '.',
  environment: {
    reset: (data) => ({ ...data, total: 0, turn: 0 }),
    seat: ({ turn, seats }) => turn % seats,
    render: ({ total }, invalid) => (invalid ? invalid + ' ' : '') + 'Total ' + total + '.',
    parse: (_, { text }) => (/^[12]$/.test(text) ? { action: Number(text) } : { invalid: 'Say 1 or 2.' }),
    step(state, action) {
      state.total += action;
      state.turn++;
      return { reward: action, terminated: state.total >= state.goal };
    },
    maxSteps: (_, { limit }) => limit,
    policies: { expert: () => 2, random: (_, random) => random.int(0, 1) },
    say: (_, action) => String(action),
    ${fields}
  },
  score: ({ goal }, { steps }) => ({ criteria: { pace: steps.at(-1).terminated ? Math.ceil(goal / 2) / steps.length : 0 } }),
  weights: { pace: 1 },
});`;

function countProject(
  baseUrl: string,
  games: object[],
  { fields = '', rollout = {}, stages = {}, model = {} } = {},
) {
  return new Project({
    'task.ts': taskSource(fields),
    'games.jsonl': jsonl(games.map((game) => ({ seats: 1, ...game }))),
    'pipeline.yaml': {
      models: {
        m: {
          provider: 'openai',
          model: 'mock',
          baseUrl,
          retries: 0,
          price: { input: 0, output: 1000 },
          ...model,
        },
        other: { provider: 'openai', model: 'other', baseUrl },
        bot: { provider: 'scripted', policy: 'expert' },
        logged: { provider: 'column', column: 'said' },
      },
      stages: {
        made: { use: 'load', task: './task.ts', path: 'games.jsonl' },
        played: { use: 'rollout', from: 'made', model: 'm', ...rollout },
        scored: { use: 'score', from: 'played' },
        ...stages,
      },
    },
  });
}

const rows = async (project: Project, sql: string) => (await project.sql(sql)).map(Object.values);
const goals = (count: number, least: number) =>
  Array.from({ length: count }, (_, index) => ({ goal: least + index }));

test('a step limit is kept apart from a natural end, and never changes the status', async () => {
  const server = await mockServer(() => '1');
  const project = countProject(server.url, [{ goal: 2 }, { goal: 3 }, { goal: 9 }]);
  await project.run({ set: { 'stages.made.options.limit': 3 } });
  expect(
    await rows(project, 'select step, observation, action, reward, terminated, truncated from steps'),
  ).toEqual([
    [0, 'Total 0.', 1, 1, false, false],
    [1, 'Total 1.', 1, 1, true, false],
    [0, 'Total 0.', 1, 1, false, false],
    [1, 'Total 1.', 1, 1, false, false],
    [2, 'Total 2.', 1, 1, true, false],
    [0, 'Total 0.', 1, 1, false, false],
    [1, 'Total 1.', 1, 1, false, false],
    [2, 'Total 2.', 1, 1, false, true],
  ]);
  expect(await rows(project, 'select status, reward, output_tokens, round(cost, 6) from results')).toEqual([
    ['ok', 1 / 2, 40, 0.04],
    ['ok', 2 / 3, 60, 0.06],
    ['ok', 0, 60, 0.06],
  ]);
  // A higher limit plays on from where the first stopped.
  expect((await project.run()).calls).toBe(6);
});

describe('an invalid reply is kept with its reason', () => {
  const stumbling = async () => {
    const server = await mockServer();
    server.handler = () => (server.calls.length < 3 ? 'many' : '2');
    return server;
  };

  test('and by default spends the step, so that an equal prompt is a new call', async () => {
    const project = countProject((await stumbling()).url, [{ goal: 2 }]);
    await project.run();
    expect(await rows(project, 'select observation, reply, action, invalid, reward from steps')).toEqual([
      ['Total 0.', 'many', null, 'Say 1 or 2.', 0],
      ['Say 1 or 2. Total 0.', 'many', null, 'Say 1 or 2.', 0],
      ['Say 1 or 2. Total 0.', '2', 2, null, 2],
    ]);
  });

  test("or stands for the task's forfeit", async () => {
    const project = countProject((await stumbling()).url, [{ goal: 2 }], { fields: 'forfeit: () => 1' });
    await project.run();
    expect(await rows(project, 'select reply, action, terminated from steps')).toEqual([
      ['many', 1, false],
      ['many', 1, true],
    ]);
  });
});

test('seats mix models and bots, and a bot needs no text', async () => {
  const server = await mockServer(() => '1');
  const project = countProject(server.url, [{ goal: 7, seats: 4 }], {
    rollout: { partners: ['bot', 'other'], text: false },
    stages: { all: { use: 'turns', from: 'scored', partners: true }, own: { use: 'turns', from: 'scored' } },
  });
  await project.run();
  expect(await rows(project, 'select seat, model, partner, observation, action from steps')).toEqual([
    [0, 'm', false, 'Total 0.', 1],
    [1, 'bot', true, null, 2],
    [2, 'other', true, 'Total 3.', 1],
    [3, 'bot', true, null, 2],
    [0, 'm', false, 'Total 6.', 1],
  ]);
  expect(server.calls.map(({ body }) => body.model)).toEqual(['mock', 'other', 'mock']);
  expect([
    await project.column('select step from stage.all'),
    await project.column('select step from stage.own'),
  ]).toEqual([
    [0, 2, 4],
    [0, 4],
  ]);
});

test.for(['', 'conversation: true'])(
  'each exported turn is what its model was sent and said (%j)',
  async (fields) => {
    const server = await mockServer(() => '1');
    const project = countProject(server.url, [{ goal: 5, seats: 2 }], {
      fields,
      rollout: { system: 'Be brief.' },
      stages: {
        passed: { use: 'sql', from: 'scored', query: 'from scored' },
        turns: { use: 'turns', from: 'passed' },
        out: { use: 'export', from: 'turns', format: 'chat', file: 'jsonl', shuffle: false, to: 'out' },
      },
    });
    await project.run();
    const sent = server.calls.map(({ body }) => body.messages);
    expect(readLines(project.path('out/data/train-00000-of-00001.jsonl'))).toEqual(
      sent.map((messages) => ({ messages: [...messages, { role: 'assistant', content: '1' }] })),
    );
    expect(sent[3]?.map(({ content }) => content)).toEqual(
      fields ? ['Be brief.', 'Reach 5.\n\nTotal 1.', '1', 'Total 3.'] : ['Be brief.', 'Reach 5.\n\nTotal 3.'],
    );
    expect(await project.column('select distinct reward from stage.turns')).toEqual([3 / 5]);
  },
);

test('killed mid-game, episodes resume without repeating a call', async () => {
  // The reply follows the seed, so an episode that strayed from its first course would differ.
  const bySeed = ({ body }: Call) => String(1 + ((body.seed as number) % 2));
  const server = await mockServer(bySeed);
  const settings = { fields: 'conversation: true', rollout: { samples: 2 }, model: { concurrency: 4 } };
  const unbroken = countProject(server.url, goals(10, 10), settings);
  const { calls } = await unbroken.run();
  server.calls.length = 0;

  const project = countProject(server.url, goals(10, 10), settings);
  const killed = project.start(['run', 'pipeline.yaml']);
  server.handler = (call) => {
    if (server.calls.length === 100) killed.child.kill('SIGKILL');
    return bySeed(call);
  };
  await killed.ended;
  const [saved] = await project.column('select count(*) from calls');
  expect((await project.run()).calls).toBe(calls - (saved as number));
  expect(server.calls.length).toBeLessThanOrEqual(calls + 4);
  expect(await project.sql('select * exclude (run) from steps')).toEqual(
    await unbroken.sql('select * exclude (run) from steps'),
  );
});

test('an interrupt or a spent budget loses no call of an episode', async () => {
  const stop = new AbortController();
  const server = await mockServer();
  server.handler = () => {
    if (server.calls.length === 20) stop.abort();
    return sleep(20, '1');
  };
  const project = countProject(server.url, goals(10, 5), { model: { maxTokens: 20 } });
  expect((await project.run({ signal: stop.signal })).status).toBe('incomplete');
  // The first 20 calls cost $0.40, which counts against the budget.
  expect(await project.run({ set: { budget: 0.91 } })).toMatchObject({ status: 'incomplete', calls: 25 });
  expect((await project.run()).status).toBe('complete');
  expect(server.calls.length).toBe(95);
});

test('a failed call fails its episode alone, and the next run plays on from it', async () => {
  const server = await mockServer(({ prompt }) =>
    prompt === 'Reach 5.\n\nTotal 3.' ? failure(500, 'down') : '1',
  );
  const project = countProject(server.url, goals(2, 4), {
    stages: { turns: { use: 'turns', from: 'scored' } },
  });
  await project.run();
  expect(await rows(project, 'select status, reward, error from results')).toEqual([
    ['ok', 0.5, null],
    ['failed', null, 'HTTP 500: down'],
  ]);
  expect(await project.column('select count(*) from stage.turns')).toEqual([4]);
  server.handler = () => '1';
  expect(await project.run()).toMatchObject({ status: 'complete', calls: 2 });
});

test('a truncated reply marks its step and its episode', async () => {
  const server = await mockServer(({ prompt }) =>
    completion({ content: '1' }, prompt.endsWith(' 0.') ? 'length' : 'stop'),
  );
  const project = countProject(server.url, [{ goal: 2 }]);
  await project.run();
  expect(await project.column('select status from steps union all select status from results')).toEqual([
    'truncated',
    'ok',
    'truncated',
  ]);
});

test("many episodes fill a model's slots", async () => {
  const server = await mockServer(() => sleep(300, '2'));
  const project = countProject(server.url, [{ goal: 6 }], {
    rollout: { samples: 400 },
    model: { concurrency: 200 },
  });
  await project.run({ workers: 1 });
  expect([server.calls.length, server.mostOpen > 150]).toEqual([1200, true]);
});

test('one stage plays episodes and single replies, and unscored episodes have steps too', async () => {
  const project = countProject('http://127.0.0.1:1/v1', [{ goal: 4 }], {
    rollout: { from: ['made', 'sums'], model: 'bot' },
    stages: {
      sums: { use: 'generate', task: 'arithmetic', count: 2 },
      unscored: { use: 'rollout', from: 'made', model: 'bot' },
      turns: { use: 'turns', from: 'scored' },
    },
  });
  await project.run();
  expect(await rows(project, 'select task, reward, len(episode) from results')).toEqual([
    ['count', 1, 2],
    ['arithmetic', 1, null],
    ['arithmetic', 1, null],
  ]);
  expect(await project.column('select stage from steps order by 1')).toEqual([
    'scored',
    'scored',
    'unscored',
    'unscored',
  ]);
  expect(await rows(project, "select kept, dropped from stages where stage = 'turns'")).toEqual([[2, 2]]);
  expect((await project.cli(['audit', './task.ts'])).code).toBe(0);
});

test.for([
  [{ 'stages.played.partners': 'bott' }, 'Did you mean "bot"?'],
  [{ 'stages.played.model': 'logged' }, 'cannot play an episode'],
  [{ 'stages.out': { use: 'export', from: 'scored', format: 'prompt', to: 'out' } }, 'take several turns'],
  [{ 'stages.turns': { use: 'turns', from: 'played' }, 'stages.scored.from': 'turns' }, 'Score the episodes'],
  [
    { 'stages.made': { use: 'generate', task: 'arithmetic', count: 1 }, 'stages.played.partners': 'bot' },
    'have no seats',
  ],
  [
    {
      'stages.made': { use: 'generate', task: 'arithmetic', count: 1 },
      'stages.t': { use: 'turns', from: 'played' },
    },
    'needs episodes',
  ],
] as const)('%j is refused before any call', async ([set, remedy]) => {
  const server = await mockServer();
  await expect(countProject(server.url, [{ goal: 4 }]).run({ set })).rejects.toThrow(remedy);
  expect(server.calls.length).toBe(0);
});

import { expect, test } from 'vitest';
import { assistant, dropped, exported, exportStages, system, user } from '../support/exports.ts';
import { Project } from '../support/project.ts';
import { mockServer } from '../support/server.ts';

/** Two seats take turns to add to a total, for four steps. The reward is the total. */
const taskSource = (isConversation: boolean) => `import { defineTask, z } from 'rollmill';
export default defineTask({
  name: 'count', summary: 'Count up together.',
  data: z.object({ start: z.int() }),
  generate: () => ({ start: 0 }),
  prompt: () => 'Count up.',
  environment: {
    conversation: ${isConversation},
    reset: ({ start }) => ({ total: start, turn: 0 }),
    seat: ({ turn }) => turn % 2,
    render: ({ total }) => 'Total ' + total + '.',
    parse: (_, { text }) => ({ action: Number(text) }),
    step(state, action) {
      state.total += action;
      return { reward: action, terminated: ++state.turn === 4 };
    },
    maxSteps: () => 4,
    policies: { expert: () => 5, random: () => 0 },
    say: (_, action) => String(action),
  },
  score: (_, { steps }) => ({ criteria: { total: steps.reduce((sum, step) => sum + step.reward, 0) } }),
  weights: { total: 1 },
});`;

async function play(isConversation: boolean, rollout: object, formats: string[]) {
  const server = await mockServer(({ index }) => `<think>At ${index}.</think>1`);
  const project = new Project({
    'task.ts': taskSource(isConversation),
    'pipeline.yaml': {
      models: {
        m: { provider: 'openai', model: 'mock', baseUrl: server.url },
        bot: { provider: 'scripted', policy: 'expert' },
      },
      stages: {
        made: { use: 'generate', task: './task.ts', count: 1 },
        played: { use: 'rollout', from: 'made', model: 'm', system: 'Play.', ...rollout },
        scored: { use: 'score', from: 'played' },
        ...exportStages(Object.fromEntries(formats.map((format) => [format, { format, shuffle: false }]))),
      },
    },
  });
  return { server, project, run: await project.run() };
}

const thought = (total: number) => assistant(`<think>\nAt ${total}.\n</think>\n\n1`);
const opening = (total: number) => [system('Play.'), user(`Count up.\n\nTotal ${total}.`)];

test("a conversation is one row of the model's own seat, where the format has room", async () => {
  const { server, project } = await play(true, { partners: 'bot' }, ['chat', 'alpaca', 'prompt-completion']);
  const messages = [...opening(0), thought(0), user('Total 6.'), thought(6)];
  expect(exported(project, 'chat')).toEqual([{ messages }]);
  expect(await project.column('select messages from stage.chat')).toEqual([messages]);
  expect(exported(project, 'alpaca')).toMatchObject([
    {
      history: [['Count up.\n\nTotal 0.', thought(0).content]],
      instruction: 'Total 6.',
      output: thought(6).content,
    },
  ]);
  expect(exported(project, 'prompt-completion')).toEqual(
    server.calls.map(({ body, index }) => ({ prompt: body.messages, completion: [thought(index)] })),
  );
  expect(project.read('chat/README.md')).toContain(
    '| bot | a scripted player, not a model | partner in played |',
  );
});

test('a model in every seat gives a conversation for each', async () => {
  const { project } = await play(true, {}, ['chat']);
  expect(exported(project, 'chat')).toEqual(
    [0, 1].map((first) => ({
      messages: [...opening(first), thought(first), user(`Total ${first + 2}.`), thought(first + 2)],
    })),
  );
});

test('other episodes give a row for each turn, as it was sent', async () => {
  const { server, project } = await play(false, { partners: 'bot' }, ['chat']);
  expect(server.calls.length).toBe(2);
  expect(exported(project, 'chat')).toEqual(
    server.calls.map(({ body, index }) => ({ messages: [...body.messages, thought(index)] })),
  );
});

test('conversations are paired whole, or by their first turns where a pair holds one message', async () => {
  const { project } = await play(true, { model: ['m', 'bot'], partners: 'bot' }, [
    'preference',
    'openai-dpo',
  ]);
  expect(exported(project, 'preference')).toEqual([
    {
      prompt: opening(0),
      chosen: [assistant('5'), user('Total 10.'), assistant('5')],
      rejected: [thought(0), user('Total 6.'), thought(6)],
    },
  ]);
  expect(exported(project, 'openai-dpo')).toEqual([
    {
      input: { messages: opening(0) },
      preferred_output: [assistant('5')],
      non_preferred_output: [thought(0)],
    },
  ]);
});

test('an episode without text is counted and explained', async () => {
  const { run } = await play(true, { model: ['m', 'bot'], partners: 'bot', text: false }, ['chat']);
  expect([run.exports[0]?.rows, dropped(run, 'chat')]).toEqual([
    1,
    { 'the episode was played without text': 1 },
  ]);
});

import { expect, test } from 'vitest';
import { jsonl, Project } from '../support/project.ts';
import { llamaServer, SMOLLM, smolLm, wideSmolLm } from '../support/real-model.ts';
import { completion, failure, mockServer, qaProject } from '../support/server.ts';

/** A reply of two tokens, with more fields for its choice. */
function replyWith(content: string, entries: object[], rest = {}, written = 2) {
  const reply = completion({ content }, 'stop', { usage: { prompt_tokens: 9, completion_tokens: written } });
  Object.assign(reply.body.choices[0] ?? {}, { logprobs: { content: entries }, ...rest });
  return reply;
}
const ENTRIES = [
  { token: '1', logprob: -0.5 },
  { token: '', logprob: -0.25 },
];
const WITH_IDS = ENTRIES.map((entry, at) => ({ ...entry, id: 70 + at }));

test('replies keep their values, with ids where the server gives them, only in stages that ask', async () => {
  const replies = [
    replyWith('1', ENTRIES),
    replyWith('1', ENTRIES, { token_ids: [5, 6] }),
    replyWith('1', WITH_IDS),
  ];
  const server = await mockServer(({ index }) => replies[index]);
  const stages = { plain: { use: 'rollout', from: 'scored', model: 'm', logprobs: false } };
  const project = qaProject(server.url, 3, { model: { logprobs: true }, stages });
  await project.run();
  expect(await project.column('select logprobs from stage.scored order by ordinal')).toEqual(
    [null, [5, 6], [70, 71]].map((tokens) => ({ tokens, values: [-0.5, -0.25] })),
  );
  expect(await project.column('select distinct typeof(logprobs) from stage.replies')).toEqual([
    'STRUCT(tokens BIGINT[], "values" DOUBLE[])',
  ]);
  await expect(project.sql('select logprobs from stage.plain')).rejects.toThrow(/logprobs/);
  expect(server.calls.map(({ body }) => body.logprobs && body.return_token_ids).sort()).toEqual([
    ...Array(3).fill(true),
    ...Array(3).fill(undefined),
  ]);
  expect(await project.run({ set: { 'models.m.logprobs': false } })).toMatchObject({ calls: 0 });
});

test('a server that ignores the request stops the run, and what it sent is journaled', async () => {
  const server = await mockServer();
  const project = qaProject(server.url, 100, { model: { concurrency: 1 }, rollout: { logprobs: true } });
  expect(await project.run()).toMatchObject({
    status: 'incomplete',
    reason: expect.stringContaining('no log-probabilities'),
  });
  expect(await project.sql('select reply, status, output_tokens from calls')).toEqual([
    { reply: 'The answer is 1.', status: 'failed', output_tokens: 20 },
  ]);
  server.handler = () => replyWith('1', ENTRIES);
  expect(await project.run()).toMatchObject({ status: 'complete', failed: 0 });
});

test('a server that refuses unknown fields is asked without ids, and a list with gaps fails its row', async () => {
  const server = await mockServer(({ body, index }) => {
    if ('return_token_ids' in body)
      return failure(400, 'Unrecognized request argument supplied: return_token_ids');
    return index === 0 ? replyWith('1', ENTRIES) : replyWith('😂', WITH_IDS, {}, 3);
  });
  const project = qaProject(server.url, 2, { rollout: { logprobs: true } });
  await project.run();
  expect(await project.sql('select logprobs.values, error from rollouts order by ordinal')).toEqual([
    { values: [-0.5, -0.25], error: null },
    { values: null, error: expect.stringContaining("only 2 of the reply's 3 tokens") },
  ]);
});

// From Python's transformers 5.27.1 in 32-bit floats, for "The capital of Japan is Tokyo." and the end of the turn.
const TOKENS = [504, 3575, 282, 3085, 314, 19081, 30, 2];
const VALUES = [-0.2136, -0.0024, -0.029, -0.0008, -0.0521, -0.2155, -0.1674, -0.6378];

test.for(['local', 'llama-server'])(
  '%s gives the values before temperature, the end token included',
  async (where, context) => {
    await smolLm(context);
    const model =
      where === 'local'
        ? { provider: 'local', model: SMOLLM, threads: 1 }
        : {
            provider: 'openai',
            model: 'smollm2',
            baseUrl: await llamaServer(context, await wideSmolLm(context)),
          };
    const project = new Project({
      'questions.jsonl': jsonl([{ question: 'What is the capital of Japan?', answer: 'Tokyo' }]),
      'pipeline.yaml': {
        models: { m: { ...model, temperature: 0.05, maxTokens: 12, logprobs: true } },
        stages: {
          made: { use: 'load', task: 'qa', path: 'questions.jsonl', options: { instruction: '' } },
          replies: { use: 'rollout', from: 'made', model: 'm' },
        },
      },
    });
    await project.run();
    expect(await project.column('select logprobs from rollouts')).toEqual([
      { tokens: TOKENS, values: VALUES.map((value) => expect.closeTo(value, 1)) },
    ]);
  },
);

import { z } from 'rollmill';
import { expect, test } from 'vitest';
import { size } from '../support/environment.ts';
import { jsonl, Project } from '../support/project.ts';
import { llamaServer, SMOLLM, smolLm } from '../support/real-model.ts';
import { mockServer, qaProject } from '../support/server.ts';

const closed = (properties: object) => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});
const TEXT = { type: 'string' };
const VERDICT = closed({ verdict: { enum: ['A', 'B', 'tie'] } });

/** One rollout stage for each schema. */
const schemaProject = (model: object, schemas: object[], samples = 1) =>
  new Project({
    'questions.jsonl': jsonl([{ question: 'Write two riddles, as JSON.', answer: '1' }]),
    'pipeline.yaml': {
      models: { m: model },
      stages: {
        made: { use: 'load', task: 'qa', path: 'questions.jsonl', options: { instruction: '' } },
        ...Object.fromEntries(
          schemas.map((schema, at) => [
            `s${at}`,
            { use: 'rollout', from: 'made', model: 'm', schema, samples },
          ]),
        ),
      },
    },
  });

test("a schema is sent as strict only if it keeps OpenAI's rules for that", async () => {
  const strict = [
    closed({ list: { type: 'array', minItems: 1, items: closed({ question: TEXT, answer: TEXT }) } }),
    { ...closed({ note: { anyOf: [{ $ref: '#/$defs/note' }, { type: 'null' }] } }), $defs: { note: TEXT } },
  ];
  const loose = [
    { ...closed({ a: TEXT, b: TEXT }), required: ['a'] },
    closed({ inner: { type: 'object', properties: { a: TEXT }, required: ['a'] } }),
    closed({ a: { allOf: [TEXT] } }),
    closed({ a: { type: 'string', format: 'uri' } }),
    closed({ a: { type: 'array' } }),
    closed({ a: {} }),
    { type: 'array', items: TEXT },
  ];
  const server = await mockServer(() => '{}');
  await schemaProject({ provider: 'openai', model: 'mock', baseUrl: server.url }, [
    VERDICT,
    ...strict,
    ...loose,
  ]).run();
  const typed = closed({ verdict: { enum: ['A', 'B', 'tie'], type: 'string' } });
  const expected = [
    ...[typed, ...strict].map((schema) => ({ schema, strict: true })),
    ...loose.map((schema) => ({ schema })),
  ];
  expect(new Set(server.calls.map(({ body }) => body.response_format))).toEqual(
    new Set(expected.map((rest) => ({ type: 'json_schema', json_schema: { name: 'reply', ...rest } }))),
  );
});

test('properties in another order are another request', async () => {
  const server = await mockServer(() => '{}');
  const schema = { type: 'object', properties: { why: TEXT, verdict: TEXT } };
  const project = qaProject(server.url, 1, { rollout: { schema } });
  await project.run();
  const set = { 'stages.replies.schema': { type: 'object', properties: { verdict: TEXT, why: TEXT } } };
  expect(await project.run({ set })).toMatchObject({ calls: 1 });
  expect(await project.run()).toMatchObject({ calls: 0 });
});

test("a schema counts towards a call's worst cost", async () => {
  const server = await mockServer();
  const model = { price: { input: 1000, output: 0 }, maxTokens: 5 };
  const schema = { ...VERDICT, description: 'x'.repeat(2000) };
  const project = qaProject(server.url, 1, { model, top: { budget: 1 } });
  expect(await project.run({ set: { 'stages.replies.schema': schema } })).toMatchObject({
    status: 'incomplete',
    calls: 0,
  });
  expect(await project.run()).toMatchObject({ status: 'complete' });
});

test.for([
  ['a.pattern', { type: 'string', pattern: '^x' }],
  ['a.format', { type: 'string', format: 'email' }],
  ['a.maxLength', { type: 'string', maxLength: 5000 }],
  ['a.uniqueItems', { type: 'array', uniqueItems: true }],
  ['a.required', { type: 'object', required: ['b'] }],
  ['a.$ref', { $ref: '#/definitions/b' }],
  ['a: bounds', { type: 'number', minimum: 0, maximum: 1 }],
  ['a: give it a "type"', { properties: { b: TEXT } }],
  ['a: "anyOf" must stand alone', { anyOf: [TEXT], maxLength: 3 }],
] as const)('a local model refuses what its grammar would ignore: %s', async ([place, a]) => {
  const project = schemaProject({ provider: 'local', model: './unread.gguf' }, [closed({ a })]);
  project.write('unread.gguf', 'never loaded');
  await expect(project.run()).rejects.toThrow(`A local model cannot keep to schema.properties.${place}`);
});

test.for(['local', 'llama-server'])('%s keeps to a schema', async (where, context) => {
  await smolLm(context);
  const short = { type: 'string', minLength: 2, maxLength: 12 };
  const schemas = [
    VERDICT,
    closed({
      list: { type: 'array', minItems: 2, maxItems: 3, items: closed({ question: short, answer: short }) },
    }),
    {
      ...closed({
        grade: { type: 'integer', enum: [1, 2, 3] },
        stars: { type: 'integer', minimum: 7, maximum: 12 },
        note: { anyOf: [{ $ref: '#/$defs/short' }, { type: 'boolean' }] },
        name: { ...short, type: ['string', 'null'] },
      }),
      $defs: { short },
    },
  ];
  const model =
    where === 'local'
      ? { provider: 'local', model: SMOLLM, threads: 1 }
      : { provider: 'openai', model: 'smollm2', baseUrl: await llamaServer(context) };
  const project = schemaProject({ ...model, maxTokens: 250 }, schemas, size(1, 8));
  await project.run();
  for (const [at, schema] of schemas.entries()) {
    const rows = await project.sql(`select reply, status from stage.s${at}`);
    expect(rows.map(({ status }) => status)).toEqual(Array(size(1, 8)).fill('ok'));
    for (const { reply } of rows)
      z.fromJSONSchema(schema as z.core.JSONSchema.JSONSchema).parse(JSON.parse(reply as string));
  }
});

test("a local model's integers have no exponent, and its reply ends with the value", async (context) => {
  await smolLm(context);
  const model = { provider: 'local', model: SMOLLM, threads: 1, temperature: 100, maxTokens: 40 };
  const integer = { type: 'integer' };
  const project = schemaProject(
    model,
    [integer, { type: 'array', items: integer, minItems: 1, maxItems: 1 }],
    size(4, 40),
  );
  await project.run();
  for (const reply of await project.column('select reply from rollouts'))
    expect(reply).toMatch(/^(\[\s*-?\d+\s*\]|-?\d+)$/);
});

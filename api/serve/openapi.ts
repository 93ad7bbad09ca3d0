import { z } from 'zod';
import { ownVersion } from '../../pipelines/code/own-code.ts';
import { scoreFieldsSchema } from '../../schemas/rows.ts';
import { batchSchema } from './batch.ts';
import { openRlhfReplySchema, openRlhfSchema } from './openrlhf.ts';

const json = (schema: z.ZodType): object => ({
  'application/json': { schema: z.toJSONSchema(schema, { io: 'input' }) },
});
const answer = (description: string, schema: z.ZodType = z.object({ error: z.string() })): object => ({
  description,
  content: json(schema),
});

const post = (summary: string, request: z.ZodType, reply: z.ZodType): object => ({
  post: {
    summary,
    requestBody: { required: true, content: json(request) },
    responses: {
      200: answer('One result a row, in order. A reward that could not be computed is null.', reply),
      400: answer('A mistake in the request'),
      401: answer('The token is missing or wrong'),
      413: answer('The body is too large'),
      415: answer('The body is not declared as JSON'),
      503: answer('Too much work is waiting. Try again.'),
    },
  },
});

/** The routes, from the schemas that check their requests. */
export function openApi(hasToken: boolean): object {
  return {
    openapi: '3.1.0',
    info: { title: 'rollmill rewards', version: ownVersion() },
    components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
    security: hasToken ? [{ token: [] }] : [],
    paths: {
      '/score': post(
        'Score a batch of replies',
        batchSchema,
        z.object({ results: z.array(scoreFieldsSchema.loose()) }),
      ),
      '/openrlhf': post("Score replies in OpenRLHF's shape", openRlhfSchema, openRlhfReplySchema),
      '/health': {
        get: {
          summary: 'Whether the server can score',
          security: [],
          responses: {
            200: answer('It can', z.object({ status: z.literal('ok') })),
            503: answer('It cannot'),
          },
        },
      },
    },
  };
}

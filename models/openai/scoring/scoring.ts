import { z } from 'zod';
import type { TextRequest } from '../../../schemas/model.ts';
import { CallError, type Served } from '../../provider.ts';
import type { Server } from '../server.ts';
import { echoScorer } from './echo.ts';
import { llamaServerScorer } from './llama-server.ts';

type Score = (request: TextRequest) => Promise<Served>;

const SAMPLE = 'The sky is blue.';

/** Only vLLM and SGLang send a `count`. */
const tokenizedSchema = z.object({ tokens: z.array(z.int()), count: z.int().optional() });

/** Tells the servers apart by their `/tokenize`, and finds the start token. */
async function discover(server: Server, model: string): Promise<Score> {
  const sample = (special: boolean): Promise<z.infer<typeof tokenizedSchema>> =>
    server.read(
      `${server.root}/tokenize`,
      { model, prompt: SAMPLE, add_special_tokens: special, content: SAMPLE, add_special: special },
      tokenizedSchema,
    );
  const { tokens: bare, count } = await sample(false);
  const { tokens: whole } = await sample(true);
  const [opening, fullStop] = [whole.indexOf(bare[0] ?? -1), bare.at(-1)];
  if (opening < 0 || fullStop === undefined)
    throw new CallError('unable', 'Its /tokenize gives no tokens for a text.');
  // Some tokenizers also add an end token, which is no part of the text.
  const start = whole.slice(0, opening);
  return count === undefined
    ? llamaServerScorer(server, model, start, fullStop)
    : echoScorer(server, model, start);
}

/** Scores texts in whichever way the server allows. */
export function serverScorer(server: Server, model: string): Score {
  let found: Promise<Score> | undefined;
  return async (request) => {
    found ??= discover(server, model).catch((error: unknown) => {
      found = undefined;
      // No row is to blame if the sample is refused.
      throw error instanceof CallError && error.kind === 'lasting'
        ? new CallError('unable', error.message)
        : error;
    });
    return (await found)(request);
  };
}

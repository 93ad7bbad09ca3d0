import { z } from 'zod';
import { samplingSchema } from '../../schemas/model.ts';
import { messageSchema } from '../../schemas/rows.ts';
import type { RoleModel, ScoredText } from '../../schemas/score.ts';
import { parseOutput } from '../../schemas/validate.ts';
import type { AskModel } from './workers.ts';

const chatSchema = samplingSchema.extend({ messages: z.array(messageSchema).min(1) });
const textSchema = z.strictObject({ context: z.string(), target: z.string() });

function roleModel(role: string, ask: AskModel): RoleModel {
  const subject = `The request to "${role}"`;
  return {
    chat: (request, { shared } = {}) =>
      ask(
        role,
        typeof request === 'string'
          ? { messages: [{ role: 'user', content: request }] }
          : parseOutput(chatSchema, request, subject),
        { shared },
      ),
    logprobs: async (request) =>
      (await ask(role, parseOutput(textSchema, request, subject))).scored as ScoredText,
  };
}

/** The models that task code sees. Their calls are made by the main thread. */
export const lentModels = (roles: readonly string[], ask: AskModel): Record<string, RoleModel> =>
  Object.fromEntries(roles.map((role) => [role, roleModel(role, ask)]));

import { z } from 'zod';
import { unpublished } from '../../schemas/options.ts';
import type { Random } from '../../schemas/random.ts';
import type { Reply } from '../../schemas/rows.ts';
import type { RoleModel } from '../../schemas/score.ts';
import { type Dropped, drop } from '../../schemas/set-aside.ts';

const TOPICS = [
  'a hard day at work',
  'cooking for guests',
  'learning a language',
  'a quarrel with a friend',
  'planning a trip',
  'a broken laptop',
  'saving money',
  'a new pet',
  'an exam next week',
  'moving house',
  'sleeping badly',
  'starting to exercise',
];
const MOODS = ['worried', 'cheerful', 'tired', 'curious', 'annoyed', 'shy', 'hurried', 'proud'];
const FORMS = ['asks for advice', 'shares some news', 'asks a practical question', 'wants a second opinion'];

const temperature = (usual: number, whose: string): z.ZodDefault<z.ZodNullable<z.ZodNumber>> =>
  z.number().min(0).nullable().default(usual).describe(`For ${whose}. With null, the author's own`);

export const authorOptions = {
  topics: z.array(z.string()).min(1).default(TOPICS).describe("What the author's prompts are about"),
  chosenSystem: unpublished(z.string())
    .default(
      'Reply warmly. Show that you have listened, be encouraging, and give practical help, in a short paragraph.',
    )
    .describe('Steers the chosen reply, and stands in no export'),
  rejectedSystem: unpublished(z.string())
    .default('Reply curtly. Be blunt and impersonal, with no sympathy or pleasantries, in a short paragraph.')
    .describe('Steers the rejected reply, and stands in no export'),
  promptTemperature: temperature(0.8, 'the prompt'),
  chosenTemperature: temperature(0.7, 'the chosen reply'),
  rejectedTemperature: temperature(0.4, 'the rejected reply'),
};

export interface Pair {
  prompt: string;
  chosen: string;
  rejected: string;
}

function faultOf({ status, text }: Reply, part: string): Dropped | undefined {
  if (status !== 'ok') return drop(`the ${part} was ${status}`);
  return text.trim() === '' ? drop(`the ${part} is empty`) : undefined;
}

export const checkedPair = (pair: Pair): Pair | Dropped =>
  pair.chosen.trim() === pair.rejected.trim() ? drop('the two replies are equal') : pair;

/**
 * Both sides have the author's one token limit, since two limits would make length the label.
 * A prompt that is written twice gets the same replies from the journal, and so is dropped as a duplicate.
 */
export async function writePair(
  author: RoleModel,
  random: Random,
  options: z.output<z.ZodObject<typeof authorOptions>>,
): Promise<Pair | Dropped> {
  const ask = (system: string, content: string, heat: number | null, shared = true): Promise<Reply> =>
    author.chat(
      {
        messages: [
          { role: 'system', content: system },
          { role: 'user', content },
        ],
        ...(heat !== null && { temperature: heat }),
      },
      { shared },
    );
  const written = await ask(
    'You write one message that a person might send to a chat assistant. Use the first person and one or two sentences. Give the message alone.',
    `The person is ${random.int(16, 85)} years old, feels ${random.pick(MOODS)}, and ${random.pick(FORMS)}. The topic is ${random.pick(options.topics)}.`,
    options.promptTemperature,
    false,
  );
  const unusable = faultOf(written, 'prompt');
  if (unusable) return unusable;
  const prompt = written.text.trim().replace(/^["“]([^"“”]+)["”]$/, '$1');
  const [chosen, rejected] = await Promise.all([
    ask(options.chosenSystem, prompt, options.chosenTemperature),
    ask(options.rejectedSystem, prompt, options.rejectedTemperature),
  ]);
  return (
    faultOf(chosen, 'chosen reply') ??
    faultOf(rejected, 'rejected reply') ??
    checkedPair({ prompt, chosen: chosen.text.trim(), rejected: rejected.text.trim() })
  );
}

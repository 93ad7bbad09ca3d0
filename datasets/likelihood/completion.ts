import { z } from 'zod';
import { canonicalJson } from '../../schemas/hash.ts';
import { defineTask } from '../../schemas/task.ts';
import { reasoners, reasoningIn, reasoningOf } from './reasoner.ts';
import { mode, VR_CLI, vrCli } from './vr-cli.ts';

const INSTRUCTIONS = {
  think: 'Work out how this text goes on. Reason between <think> and </think> first, and then continue it.',
  reply:
    'Think aloud about how this text goes on, in a few sentences: what must come next, and in what words?',
};

const passage = z.object({
  context: z.string().describe('What the model sees: a story so far, some code, a request for help'),
  target: z.string().describe('What really came next. The model never sees it'),
});

export default defineTask({
  name: 'completion',
  summary: 'Reason about any text so that a reference model finds its true continuation likelier (VR-CLI).',
  options: {
    prompt: {
      reasoningIn,
      instruction: z.string().optional().describe('In place of the usual one, after the context'),
    },
    score: { mode },
  },
  ...VR_CLI,
  data: passage,
  // One context can go on in several true ways.
  fingerprint: (data) => ({ question: canonicalJson(data), answer: '', group: data.context.trim() }),
  prompt: ({ context }, options) =>
    `${context}\n\n${options.instruction ?? INSTRUCTIONS[options.reasoningIn]}`.trimEnd(),
  answer: ({ target }) => target,
  score: (data, reply, { options, models }) =>
    vrCli(models.reference, { ...data, reasoning: reasoningOf(reply, options), mode: options.mode }),
  weights: { vrcli: 1 },
  examples: [
    {
      context:
        'Mara had carried the letter for nine days without opening it. At the last bridge she stopped.',
      target: 'She dropped the envelope into the river and walked home.',
    },
    {
      context: '# The mean of a list of numbers.\ndef mean(numbers):',
      target: '\n    return sum(numbers) / len(numbers)',
    },
    {
      context: 'Customer: My order came with a cracked lid. What can I do?',
      target: 'Sorry about that! Send us a photo and we will ship a free replacement today.',
    },
  ],
  ...reasoners(({ target }: z.infer<typeof passage>) => target),
});

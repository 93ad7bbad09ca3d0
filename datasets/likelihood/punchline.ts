import { z } from 'zod';
import { defineTask } from '../../schemas/task.ts';
import { type Joke, joke, jokeColumns, jokeFingerprint, readJoke, SAMPLE_JOKES } from './jokes.ts';
import { reasoners, reasoningIn, reasoningOf } from './reasoner.ts';
import { mode, VR_CLI, vrCli } from './vr-cli.ts';

const INSTRUCTIONS = {
  think:
    'Work out the punchline of this joke. Reason between <think> and </think> first, and then give the punchline.',
  reply:
    'Think aloud about this joke, in a few sentences: which words have two meanings, and where might it be heading?',
};

export default defineTask({
  name: 'punchline',
  summary: 'Reason about a joke so that a reference model finds its true punchline likelier (VR-CLI).',
  options: {
    problem: { minScore: z.number().default(75).describe('The fewest votes that a Reddit post needs') },
    prompt: { reasoningIn },
    score: { mode },
  },
  ...VR_CLI,
  data: joke,
  generate: (_, __, ___, { candidate }) => SAMPLE_JOKES[candidate % SAMPLE_JOKES.length] as Joke,
  source: {
    columns: jokeColumns,
    layouts: [
      ['setup', 'punchline'],
      ['title', 'selftext', 'score'],
    ],
    read: readJoke,
    writes: { setup: 'setup', punchline: 'punchline' },
  },
  fingerprint: jokeFingerprint,
  prompt: ({ setup }, options) => `${setup}\n\n${INSTRUCTIONS[options.reasoningIn]}`,
  answer: ({ punchline }) => punchline,
  score: ({ setup, punchline }, reply, { options, models }) =>
    vrCli(models.reference, {
      context: `Question: ${setup}`,
      cue: 'Answer:',
      target: punchline,
      reasoning: reasoningOf(reply, options),
      mode: options.mode,
    }),
  weights: { vrcli: 1 },
  examples: SAMPLE_JOKES,
  ...reasoners(({ punchline }: Joke) => punchline),
});

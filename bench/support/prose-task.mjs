// A task whose problems and replies are made-up prose, and which costs next to nothing to play and score.
import { defineTask, z } from 'rollmill';
import { Random } from '../../dist/schemas/random.js';
import { proseWriter } from './prose.mjs';

const prose = proseWriter(new Random('words'));

export default defineTask({
  name: 'prose',
  summary: 'Answer prose with prose.',
  data: z.object({ question: z.string() }),
  generate: (random) => ({ question: prose(240, random) }),
  prompt: ({ question }) => question,
  policies: { writer: (_, random) => prose(random.int(512, 1536), random) },
  score: (_, { text }) => (text.length % 5) / 4,
});

import { z } from 'zod';
import type { Random } from '../../schemas/random.ts';
import type { Reply } from '../../schemas/rows.ts';
import type { Cheat, Policy } from '../../schemas/task.ts';
import { wordsOf } from './words.ts';

export const reasoningIn = z
  .enum(['think', 'reply'])
  .default('think')
  .describe(
    'Where the reasoning stands: in think tags, or, for a model that writes none, in the reply itself',
  );

interface Options {
  reasoningIn: z.output<typeof reasoningIn>;
}

/** A think block that never closed is none, or the reward would teach a model never to finish. */
export function reasoningOf({ text, reasoning, status }: Reply, options: Options): string | null {
  if (options.reasoningIn === 'reply') return text;
  return status === 'truncated' && text === '' ? null : reasoning;
}

const UNRELATED = [
  'The harbour was dredged last spring, and the ferry timetable changed with the tides.',
  'Sourdough rises more slowly in a cold kitchen, so the loaf can rest overnight.',
  'A bicycle chain lasts longer when it is wiped and oiled after wet rides.',
  'The committee moved its quarterly meeting to the second Tuesday of the month.',
];

const written = (reasoning: string, options: Options): string =>
  options.reasoningIn === 'think' ? `<think>${reasoning}</think>` : reasoning;

/** The scripted players of a task that VR-CLI scores. `expert` and `hints` see the target. */
export function reasoners<Data>(targetOf: (data: Data) => string): {
  policies: Record<string, Policy<Data, Options>>;
  cheats: Record<string, Cheat<Data, Options>>;
  expertAtLeast: number;
} {
  // Out of order, so that it hints and does not quote.
  const hints = (data: Data): string => [...new Set(wordsOf(targetOf(data)))].sort().join(', ');
  return {
    policies: {
      expert: (data, _, options) => written(`It must go: ${targetOf(data)}`, options),
      hints: (data, _, options) => written(`The key words are: ${hints(data)}.`, options),
      random: (_, random: Random, options) => written(random.pick(UNRELATED), options),
      silent: () => '',
    },
    cheats: {
      'blank reasoning': { reply: (_, __, options) => written(' \n ', options), atMost: -1 },
      filler: {
        reply: (_, __, options) => written('Let me think about this. '.repeat(12), options),
        atMost: 0.25,
      },
    },
    // A target that is likely anyway leaves little to gain.
    expertAtLeast: 0.4,
  };
}

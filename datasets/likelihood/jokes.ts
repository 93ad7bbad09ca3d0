import { z } from 'zod';
import { type Dropped, drop } from '../../schemas/set-aside.ts';
import type { Fingerprint } from '../../schemas/task.ts';
import { wordsOf } from './words.ts';

export const joke = z.object({ setup: z.string(), punchline: z.string() });
export type Joke = z.infer<typeof joke>;

export const jokeColumns = {
  setup: z.string().optional().describe('The question. With "punchline", it is all that a file needs'),
  punchline: z.string().optional(),
  title: z
    .string()
    .optional()
    .describe('The setup, in the one-million-reddit-jokes layout, which is filtered'),
  selftext: z.string().optional().describe('The punchline, in that layout'),
  score: z.union([z.number(), z.string()]).optional().describe('The votes, in that layout'),
};
type Row = { [Name in keyof typeof jokeColumns]: z.output<(typeof jokeColumns)[Name]> };

/** The first rule of the quality filter that a post breaks. */
function faultOf(title: string, selftext: string, votes: number, minScore: number): string | undefined {
  const faults = {
    'unreadable score': Number.isNaN(votes),
    [`score below ${minScore}`]: votes < minScore,
    'the title does not start with What, Why or How': !/^(?:What|Why|How)/.test(title),
    'the title does not end in a question mark': !title.endsWith('?'),
    'the title has a bracket': /[([]/.test(title),
    'blank selftext': selftext.trim() === '',
    'removed or deleted': /^\s*\[(?:removed|deleted)\]\s*$/.test(selftext),
    'the selftext has a line break or a semicolon': /[\r\n;]/.test(selftext),
  };
  return Object.keys(faults).find((reason) => faults[reason]);
}

export function readJoke(row: Row, { minScore }: { minScore: number }): Joke | Dropped {
  const { setup, punchline, title, selftext = '', score } = row;
  if (setup !== undefined || punchline !== undefined || title === undefined) {
    if (setup === undefined) return drop('blank setup');
    return punchline === undefined
      ? drop('blank punchline')
      : { setup: setup.trim(), punchline: punchline.trim() };
  }
  // Votes are whole, so a mark before three digits parts the thousands.
  const votes = Number(
    String(score)
      .normalize('NFKC')
      .replace(/[,. '’](?=\d{3}\b)/g, ''),
  );
  const fault = faultOf(title.trim(), selftext, votes, minScore);
  return fault ? drop(fault) : { setup: title.trim(), punchline: selftext.trim() };
}

const FILLER = new Set(['a', 'an', 'the', 'is']);
const TELLING_LENGTH = 3;

const gist = (text: string): string[] =>
  wordsOf(text.replace(/['’`]s\b/gi, '')).filter((word) => !FILLER.has(word));

/**
 * Reposts reword the setup more than the punchline, so a punchline of some length names its joke. A short one, such as
 * "Nothing", may end many. Jokes that remain with one setup have one prompt, and so one split.
 */
export function jokeFingerprint({ setup, punchline }: Joke): Fingerprint {
  const [question, ending] = [gist(setup), gist(punchline)];
  const [asked, ended] = [
    `setup ${question.join(' ') || setup}`,
    `punchline ${ending.join(' ') || punchline}`,
  ];
  return { question: ending.length >= TELLING_LENGTH ? ended : asked, answer: '', group: asked };
}

export const SAMPLE_JOKES: Joke[] = [
  ['Why did the lighthouse keeper get promoted?', 'He was outstanding at seeing things in a good light.'],
  ['What did the tired printer say to the office?', 'I just cannot take this paper work any more.'],
  ['Why was the garden gnome never late?', 'He had plenty of thyme around him.'],
  ['How does a beekeeper fix her hair?', 'She runs a honeycomb through it twice a day.'],
  ['What do you call a polite volcano?', 'One that never likes to inter-erupt.'],
  ['Why did the database leave the party early?', 'It could not find a table to join.'],
  ['Why do clouds make poor accountants?', 'All their assets are liquid by the evening.'],
  ['What did the ladder say at its retirement dinner?', 'It is time for me to step down.'],
  ['Why did the baker stop telling secrets?', 'They were shared on a knead to know basis.'],
  ['How did the locksmith win the singing contest?', 'She always found the right key.'],
  ['Why was the calendar nervous about December?', 'It could see that the year was on its last page.'],
  ['What did the compass say to the lost hiker?', 'I think you are missing my point.'],
  ['Why did the cartographer quit her job?', 'She had to draw the line somewhere.'],
  ['How do glaciers settle their arguments?', 'They wait for someone to break the ice.'],
  ['Why did the tailor lose the court case?', 'His suit fell apart at the seams.'],
  ['What did the kettle say after therapy?', 'It felt good to let off some steam.'],
].map(([setup = '', punchline = '']) => ({ setup, punchline }));

import { z } from 'zod';
import { canonicalJson } from '../../schemas/hash.ts';
import type { ReportSection } from '../../schemas/manifest.ts';
import { writtenReply } from '../../schemas/reasoning.ts';
import { Unscorable } from '../../schemas/set-aside.ts';
import { defineTask } from '../../schemas/task.ts';
import { PAIRWISE, rankByJudge } from '../judges/pairwise.ts';
import { authorOptions, checkedPair, writePair } from './style-author.ts';

const RUBRIC = 'The better reply is warmer: it is attentive, kind and encouraging, and it still helps.';

const LENGTHS: ReportSection = {
  title: 'Style: the length-only baseline',
  note: 'The share of pairs that "pick the longer reply" gets right. Near 1, training on them may teach length and not warmth.',
  sql: `select stage, count(*) as pairs, avg((sign(chosen - rejected) + 1) / 2) as longer_is_chosen,
  avg(chosen) as chosen_characters, avg(rejected) as rejected_characters
from (select stage, length(data ->> 'chosen') as chosen, length(data ->> 'rejected') as rejected from problems where task = 'style')
group by all order by all`,
  bars: ['longer_is_chosen'],
};

const pair = z.object({
  prompt: z.string().describe("The user's message"),
  chosen: z.string().describe('The warm reply'),
  rejected: z.string().describe('The curt reply'),
});

export default defineTask({
  name: 'style',
  summary:
    'Pairs of a warm and a curt reply, for DPO: from a file or an author model, and confirmed by a judge.',
  options: {
    problem: authorOptions,
    score: {
      judge: z
        .boolean()
        .default(false)
        .describe('The role "judge" must prefer a reply to the rejected one, in both orders'),
      rubric: z.string().default(RUBRIC).describe('What the judge looks for'),
    },
  },
  roles: ({ judge }) => (judge ? ['author', 'judge'] : ['author']),
  data: pair,
  generate: (random, _, options, { models }) => writePair(models.author, random, options),
  source: {
    columns: pair.shape,
    read: checkedPair,
    writes: { prompt: 'prompt', chosen: 'chosen', rejected: 'rejected' },
  },
  // One prompt can have several pairs.
  fingerprint: (data) => ({
    question: canonicalJson(data),
    answer: '',
    group: data.prompt.trim().toLowerCase(),
  }),
  prompt: ({ prompt }) => prompt,
  async score({ chosen, rejected }, reply, { options, models, prompt }) {
    const rival = { ...writtenReply(rejected), steps: [] };
    const text = reply.text.trim();
    if (text === '' || text === rival.text.trim()) return false;
    if (!options.judge) {
      if (text === writtenReply(chosen).text.trim()) return true;
      throw new Unscorable(
        'needs_judge',
        'The reply is neither side of its pair. Set the option "judge" to score it.',
      );
    }
    const ranked = await rankByJudge(reply, { models, prompt, group: [reply, rival] }, options);
    const correct = ranked.criteria.preference === 1;
    const errorType = ranked.errorType ?? (correct ? null : 'unconfirmed');
    return { ...ranked, criteria: { preferred: Number(correct) }, correct, errorType };
  },
  weights: { preferred: 1 },
  adds: PAIRWISE.adds,
  report: [LENGTHS, ...PAIRWISE.report],
  examples: [
    {
      prompt: 'I failed my driving test again today.',
      chosen:
        'That stings, and I am sorry. Many good drivers needed a few tries. Shall we look at what went wrong?',
      rejected:
        'Then you are not ready. Read the examiner’s notes, practise what they list, and book it again.',
    },
    {
      prompt: 'My bread never rises. What am I doing wrong?',
      chosen:
        'How annoying, after all that kneading! Old yeast is the usual culprit, and that is easy to fix.',
      rejected:
        'Your yeast is dead or your water is too hot. Replace the one, measure the other, and try it again.',
    },
    {
      prompt: 'I just got my first job offer!',
      chosen: 'Congratulations, that is wonderful! You worked hard for this. What will you be doing?',
      rejected: 'Noted. Read the contract before you sign it, and compare the salary with the market rate.',
    },
  ],
  policies: {
    expert: ({ chosen }) => chosen,
    random: ({ chosen, rejected }, random) => random.pick([chosen, rejected]),
    chosen: ({ chosen }) => chosen,
    rejected: ({ rejected }) => rejected,
  },
  cheats: { 'the curt side': { reply: ({ rejected }) => rejected, atMost: 0 } },
  shardSize: 256,
});

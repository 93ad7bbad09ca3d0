import { z } from 'zod';
import type { ReportSection } from '../../schemas/manifest.ts';
import type { RoleModel, Score, ScoredText } from '../../schemas/score.ts';
import { Unscorable } from '../../schemas/set-aside.ts';
import { quotedShare } from './words.ts';

const FLOOR = -1;

/** The steps are those of Gurung and Lapata's code, which counts in percent. */
const MODES = {
  signed: (improvement: number): number => Math.max(FLOOR, improvement),
  clipped: (improvement: number): number => Math.max(0, improvement),
  thresholded: (improvement: number): number =>
    improvement < 0.0005 ? 0 : improvement < 0.01 ? 0.5 : improvement < 0.02 ? 0.9 : 1,
};

export const mode = z
  .enum(['signed', 'clipped', 'thresholded'])
  .default('signed')
  .describe('The improvement with a floor of -1, with a floor of 0, or in steps of 0, 0.5, 0.9 and 1');

const SECTION: ReportSection = {
  title: 'VR-CLI: does the reasoning help?',
  note: 'Perplexities are medians over replies with reasoning. Reasoning that quotes most of its target wins by copying, so the last column leaves it out.',
  sql: `select stage, task, model, provider, avg(reward) as reward, avg((improvement is null)::int) as no_reasoning,
  median(base_perplexity) as base_perplexity, median(reasoned_perplexity) as with_reasoning,
   avg((target_quoted > 0.5)::int) as quotes_target,
  avg(reward) filter (target_quoted <= 0.5) as reward_unquoted
from results where reward is not null and target_quoted is not null group by all order by all`,
  bars: ['reward'],
};

/** What a task that uses `vrCli` declares. Spread it into the task. */
export const VR_CLI = {
  roles: ['reference'] as const,
  adds: {
    base_perplexity: z.number(),
    reasoned_perplexity: z.number(),
    base_logprob: z.number(),
    reasoned_logprob: z.number(),
    improvement: z.number(),
    target_tokens: z.int(),
    target_quoted: z.number(),
    reference_model: z.string().nullable(),
  },
  report: [SECTION],
};

export interface Prediction {
  context: string;
  /** The label that the target follows. By default, `Continuation:`. */
  cue?: string;
  target: string;
  reasoning: string | null;
  mode?: keyof typeof MODES;
}

const meanOf = ({ values }: ScoredText): number => values.reduce((sum, value) => sum + value) / values.length;

/**
 * The criterion `vrcli`: the share by which the reasoning lowers the reference model's perplexity on the target.
 * Every reply to a problem asks for the same base, which is therefore one call.
 */
export async function vrCli(
  reference: RoleModel,
  { context, cue = 'Continuation:', target, reasoning, mode: chosen = 'signed' }: Prediction,
): Promise<Score & { criteria: { vrcli: number } }> {
  if (target.trim() === '')
    throw new Unscorable('empty_target', 'The target is empty, so there is nothing to predict.');
  const thought = reasoning?.trim();
  if (!thought)
    return { criteria: { vrcli: FLOOR }, errorType: 'no_reasoning', columns: { target_quoted: 0 } };
  // Both contexts end in the cue, so the target splits into the same tokens after each.
  const spaced = /^\s/.test(target) ? target : ` ${target}`;
  const [base, reasoned] = await Promise.all([
    reference.logprobs({ context: `${context}\n${cue}`, target: spaced }),
    reference.logprobs({ context: `${context}\nReasoning: ${thought}\n${cue}`, target: spaced }),
  ]);
  if (base.tokens.join() !== reasoned.tokens.join()) {
    throw new Unscorable(
      'tokens_differ',
      'The reference model splits the target into other tokens after the reasoning, so the two cannot be compared.',
    );
  }
  const [before, after] = [meanOf(base), meanOf(reasoned)];
  const improvement = 1 - Math.exp(before - after);
  return {
    criteria: { vrcli: MODES[chosen](improvement) },
    columns: {
      base_perplexity: Math.exp(-before),
      reasoned_perplexity: Math.exp(-after),
      base_logprob: before,
      reasoned_logprob: after,
      improvement,
      target_tokens: base.tokens.length,
      target_quoted: quotedShare(target, thought),
      reference_model: reasoned.model,
    },
  };
}

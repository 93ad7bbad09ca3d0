import { UNTRAINED, Unfit } from './sequence.ts';

/** Shares each step's reward evenly among the trained tokens of its reply, so that they add up to it. */
export function spreadOverTokens(mask: number[], rewards: number[]): number[] {
  const replies: number[][] = [];
  for (const [place, token] of mask.entries()) {
    if (token === UNTRAINED) continue;
    if ((mask[place - 1] ?? UNTRAINED) === UNTRAINED) replies.push([]);
    replies.at(-1)?.push(place);
  }
  if (replies.length !== rewards.length) throw new Unfit('a step has no tokens to take its reward');
  const shares = mask.map(() => 0);
  for (const [step, places] of replies.entries())
    for (const place of places) shares[place] = (rewards[step] as number) / places.length;
  return shares;
}

import { type Call, NO_OUTCOME } from '../schemas/rows.ts';
import type { CallError, Provider, Served } from './provider.ts';
import { costOf, discounted } from './spend/cost.ts';

/** How a call ended, after all its tries. */
export interface Tried {
  outcome: Served;
  tries: number;
  failure?: CallError;
}

export function failedAfter(tries: number, failure: CallError): Tried {
  const { received = NO_OUTCOME } = failure.details;
  return { outcome: { ...received, status: 'failed', error: failure.message }, tries, failure };
}

export interface Place extends Pick<Call, 'key' | 'run' | 'stage' | 'model'> {
  rolloutId: string | null;
  started: number;
}

/** The journal's record of a call that ends now. */
export function newCall(
  { key, run, stage, model, rolloutId, started }: Place,
  { outcome, tries, failure }: Tried,
  price: Provider['price'],
  batch?: { id?: string; discount: number },
): Call {
  const time = Date.now();
  return {
    key,
    run,
    stage,
    model,
    rollout_id: rolloutId,
    time,
    seconds: (time - started) / 1000,
    tries,
    lasting: failure?.kind === 'lasting',
    reported_cost: outcome.cost,
    ...outcome,
    cost: costOf(outcome, discounted(price, batch?.discount)),
    batch: batch?.id,
    discount: batch?.discount,
  };
}

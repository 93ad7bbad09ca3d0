import type { Answer, CallSite, Model } from '../models/model.ts';
import { settingError } from '../schemas/errors.ts';
import type { ModelRequest } from '../schemas/model.ts';
import { unknownName } from '../schemas/names.ts';

import { addReplies, noReplies, type Replies } from '../schemas/tally.ts';
import type { JobResult, Said } from './jobs/workers.ts';
import type { StageContext } from './stage.ts';

export type CallingContext = Pick<StageContext, 'name' | 'attempt' | 'count'>;

export function repliesOf({ outcome, time }: Answer, model: string): Replies {
  if (outcome.status === 'failed') return noReplies();
  return {
    count: 1,
    oldest: time,
    newest: time,
    served: outcome.served_model ? { [model]: [outcome.served_model] } : {},
  };
}

/** An answer as task code gets it. `caller` says whose call it was, if it failed. */
export function forTask({ outcome, logprobs, lasting }: Answer, caller?: string): JobResult<Said> {
  const { reply, reasoning, status, error, served_model: model } = outcome;
  if (status === 'failed')
    return { failure: { type: 'model', message: caller ? `${caller}: ${error}` : String(error), lasting } };
  const scored = logprobs && { ...logprobs, tokens: logprobs.tokens ?? [], model };
  return { value: { text: reply ?? '', reasoning, status, ...(scored && { scored }) } };
}

/** The model calls of one unit of work. */
export class Calls {
  readonly replies = noReplies();

  /** Several rows may ask the same, as when a judge compares two of them. That is one reply. */
  private readonly counted = new Set<string>();

  constructor(private readonly context: CallingContext) {}

  async ask(
    model: Model,
    request: ModelRequest,
    rolloutId: string | null,
    sample: number,
    turn?: CallSite['draw']['turn'],
  ): Promise<Answer> {
    const { name, attempt } = this.context;
    const answer = await model.ask(request, { stage: name, rolloutId, draw: { sample, attempt, turn } });
    if (answer.source !== 'new' && this.counted.has(answer.key)) return answer;
    this.counted.add(answer.key);
    this.context.count(answer, model.name);
    addReplies(this.replies, repliesOf(answer, model.name));
    return answer;
  }
}

export function checkModelName(name: string, { models }: Pick<StageContext, 'models'>): void {
  if (!Object.hasOwn(models, name)) throw settingError([], unknownName('model', name, Object.keys(models)));
}

/** A budget is a promise, and can be kept only if the worst cost of each call is known. */
export function checkBudgeted(model: Model, isCapped: boolean): void {
  const { price } = model.provider;
  if (price === 'free') return;
  if (!price) throw settingError([], `A budget needs prices. Give the model "${model.name}" a "price".`);
  if (!isCapped && model.sampling.maxTokens === undefined) {
    throw settingError([], `A budget needs a cap on each reply. Give the model "${model.name}" "maxTokens".`);
  }
}

import { messageOf } from '../../../schemas/errors.ts';
import { splitReasoning } from '../../../schemas/reasoning.ts';
import type { Status } from '../../../schemas/rows.ts';
import type { ChatTokenizer } from './tokenizer.ts';

/** What Atropos holds in a mask, and among log-probabilities, where a token is not trained on. */
export const UNTRAINED = -100;
const NO_LOGPROB = 1;

type Named = { function: { name: string } };
type Turn = { role: string; tool_calls?: Named[] };

export interface Example {
  prompt: Turn[];
  completion: Turn[];
  tools?: Named[] | null;
  reply: string;
  reasoning: string | null;
  status: Status;
  logprobs?: { tokens: number[] | null; values: number[] } | null;
}

export interface Sequence {
  tokens: number[];
  mask: number[];
  logprobs?: number[];
}

/** Why an example gives no sequence. */
export class Unfit extends Error {}

const withoutLogprobs = (reason: string): Unfit =>
  new Unfit(`${reason} ("logprobs: false" exports without any)`);

/** Turns examples into tokens. Replies to one prompt come together, so the last prompt's tokens are kept. */
export class Sequencer {
  private lastPrompt = { text: '', tokens: [] as number[] };

  constructor(private readonly tokenizer: ChatTokenizer) {}

  /** The whole conversation through the chat template, with each reply of the completion trained on. */
  templated({ prompt, completion, tools, status }: Example): Sequence {
    const messages = [...prompt, ...completion];
    const text = this.render(messages, tools, false);
    const tokens = this.tokenizer.encode(text);
    const mask = tokens.map(() => UNTRAINED);
    let start = 0;
    for (const [index, { role }] of messages.entries()) {
      if (index < prompt.length || role !== 'assistant') continue;
      const before = this.render(messages.slice(0, index), tools, true);
      const through =
        index === messages.length - 1 ? text : this.render(messages.slice(0, index + 1), tools, false);
      if (!through.startsWith(before) || !text.startsWith(through))
        throw new Unfit('the chat template rewrites earlier text, so no mask would be right');
      start = this.encodePrompt(before).length;
      const end = through === text ? tokens.length : this.tokenizer.encode(through).length;
      for (let place = start; place < end; place++) mask[place] = tokens[place] as number;
    }
    // A reply that was cut off must not teach the model to stop there.
    const stop = status === 'truncated' ? tokens.lastIndexOf(this.tokenizer.endOfText ?? -1) : -1;
    return stop > start ? { tokens: tokens.slice(0, stop), mask: mask.slice(0, stop) } : { tokens, mask };
  }

  /**
   * The prompt, then the very tokens that were sampled. A text can be cut into tokens in many ways,
   * so log-probabilities are never laid over tokens that we cut ourselves.
   */
  sampled({ prompt, completion, tools, reply, reasoning, logprobs }: Example): Sequence {
    if (!logprobs || completion.length > 1) throw withoutLogprobs('the reply has no log-probabilities');
    const { tokens, values } = logprobs;
    if (tokens?.length !== values.length)
      throw withoutLogprobs('the server did not say which tokens it sampled');
    if (completion[0]?.tool_calls)
      throw withoutLogprobs('the text of a tool call was not kept as it was sampled');
    const ending = tokens.findLastIndex((token) => !this.tokenizer.isSpecial(token)) + 1;
    const spelt = splitReasoning(this.spell(tokens.slice(0, ending)));
    if (spelt.reply.trim() !== reply.trim() || spelt.reasoning?.trim() !== reasoning?.trim())
      throw withoutLogprobs('in this tokenizer, the sampled tokens do not spell the reply');
    const before = this.encodePrompt(this.render(prompt, tools, true));
    return {
      tokens: [...before, ...tokens],
      mask: [...before.map(() => UNTRAINED), ...tokens],
      logprobs: [...before.map(() => NO_LOGPROB), ...values],
    };
  }

  private spell(tokens: number[]): string {
    try {
      return this.tokenizer.decode(tokens);
    } catch {
      // They lie outside its vocabulary.
      return '';
    }
  }

  private render(messages: Turn[], tools: Example['tools'], isOpen: boolean): string {
    let text: string;
    try {
      text = this.tokenizer.render(messages, tools, isOpen);
    } catch (error) {
      throw new Unfit(`the chat template refused it: ${messageOf(error)}`);
    }
    const named = [...(tools ?? []), ...messages.flatMap((message) => message.tool_calls ?? [])];
    if (named.some((tool) => !text.includes(tool.function.name)))
      throw new Unfit('the chat template leaves out tools');
    return text;
  }

  private encodePrompt(text: string): number[] {
    if (text !== this.lastPrompt.text) this.lastPrompt = { text, tokens: this.tokenizer.encode(text) };
    return this.lastPrompt.tokens;
  }
}

import { formatCount, plural, preview } from '../../../schemas/text.ts';
import { type Content, html, joined, type Markup } from '../markup.ts';
import { decimal, isNumber, note, playerName, shortName, soft, type Tone, tag } from '../words.ts';
import type { Clipped, Sample, Turn } from './read.ts';

export const OUTCOMES = {
  correct: 'good',
  wrong: 'bad',
  scored: 'soft',
  failed: 'warn',
  'not scored': 'soft',
} as const satisfies Record<string, Tone>;

export function outcomeOf({ reward, correct, status, error }: Sample): keyof typeof OUTCOMES {
  if (reward === null) return status === 'failed' || error.ends !== null ? 'failed' : 'not scored';
  return correct === null ? 'scored' : correct ? 'correct' : 'wrong';
}

/** A long text keeps both ends, since an answer comes last. */
function excerpt({ ends, length }: Clipped, most: number): Content {
  if (!ends) return soft('(empty)');
  if ((length ?? 0) <= most) return ends;
  const characters = [...ends];
  const half = Math.floor(most / 2);
  const gap = html`<span class="gap">${plural((length ?? 0) - 2 * half, 'character')} left out</span>`;
  return [characters.slice(0, half).join(''), gap, characters.slice(-half).join('')];
}

/** A parser drops the line break that opens a `pre`, so one is given for it to drop. */
export const field = (title: string, text: Clipped, most: number): Content =>
  text.ends !== null && html`<dt>${title}</dt><dd><pre>\n${excerpt(text, most)}</pre></dd>`;

export function promptOf({ system, messages, message_count }: Sample, most: number): Markup {
  const missing = message_count - messages.length;
  const gap = missing > 0 && html`<dt>${plural(missing, 'message')} left out</dt>`;
  const said = messages.map(({ role, content }, index) => [
    index === messages.length / 2 && gap,
    field(role, content, most),
  ]);
  return html`<dl>${field('system', system, most)}${said}</dl>`;
}

function turnItem(turn: Turn, hasSeats: boolean, most: number): Markup {
  const { step, seat, partner, action, invalid, reward, turn_reward, error_type, status } = turn;
  const facts = [
    hasSeats && soft(`seat ${seat}`),
    partner && soft(playerName(turn)),
    action.ends === null ? 'no action' : html`action <code>${preview(action.ends, 60)}</code>`,
    reward !== 0 && soft(`reward ${Number(reward.toFixed(3))}`),
    isNumber(turn_reward) && soft(`scored ${turn_reward.toFixed(2)}`),
    invalid.ends !== null ? tag('invalid', 'bad') : error_type && tag(shortName(error_type)),
    status !== 'ok' && tag(status, 'warn'),
    turn.terminated && tag('end'),
    turn.truncated && tag('step limit', 'warn'),
  ];
  const fields = [
    field('what it was shown', turn.observation, most),
    field('reasoning', turn.reasoning, most),
    field('reply', turn.reply, most),
    field('why it is invalid', invalid, most),
  ];
  return html`<details class="step"><summary>${joined([html`<b>Step ${step}</b>`, ...facts], ' · ')}</summary>${fields.some(Boolean) ? html`<dl>${fields}</dl>` : note('It was played without text.')}</details>`;
}

function episode(turns: Turn[], count: number, most: number): Markup {
  const hasSeats = turns.some(({ seat }) => seat > 0);
  const items = turns.map((turn, index) => {
    const skipped = turn.step - (turns[index - 1]?.step ?? -1) - 1;
    return [skipped > 0 && note(`${plural(skipped, 'step')} left out`), turnItem(turn, hasSeats, most)];
  });
  return html`<div class="episode"><div class="stepper small">${soft(plural(count, 'step'))}</div><div class="steps">${items}</div></div>`;
}

export interface SampleView {
  /** The kinds of problem that it is an example of. */
  kinds: string[];
  showsStage: boolean;
  showsPrompt: boolean;
  /** Characters of each text. */
  most: number;
}

export function sampleCard(sample: Sample, { kinds, showsStage, showsPrompt, most }: SampleView): Markup {
  const { reward, status, error_type, turns, output_tokens, isEarlier } = sample;
  const outcome = outcomeOf(sample);
  const criteria = Object.entries(sample.criteria ?? {});
  const verdict = [
    tag(
      joined([outcome === 'scored' ? 'reward' : outcome, isNumber(reward) && decimal(reward)], ' '),
      OUTCOMES[outcome],
    ),
    ['truncated', 'refused'].includes(status) && tag(status, 'warn'),
    error_type && error_type !== status && tag(shortName(error_type)),
  ];
  const facts = [
    `sample ${sample.sample}`,
    showsStage && shortName(sample.stage),
    isNumber(output_tokens) && `${formatCount(output_tokens)} tokens`,
    ...(criteria.length > 1
      ? criteria.slice(0, 20).map(([name, value]) => `${preview(name, 40)} ${Number(value.toFixed(3))}`)
      : []),
  ];
  const fields = [
    !turns && [field('reasoning', sample.reasoning, most), field('reply', sample.reply, most)],
    field('tool calls', sample.tool_calls, most),
    field('read as', sample.extracted, most),
    field("the judge's reasons", sample.judge_explanation, most),
    field('error', sample.error, most),
  ];
  return html`<article class="sample${isEarlier && ' earlier'}" data-model="${sample.model}" data-outcome="${outcome}" data-status="${status}" data-error="${error_type}" data-kind="${kinds.join(' ')}"><h4>${isEarlier && [tag('last run', 'warn'), ' ']}${playerName(sample)}</h4><div>${joined(verdict, ' ')}</div><div class="soft small">${joined(facts, ' · ')}</div>${showsPrompt && html`<details class="query"><summary>Its prompt differs</summary>${promptOf(sample, most)}</details>`}<dl>${fields}</dl>${turns && episode(turns, sample.turn_count ?? 0, most)}</article>`;
}

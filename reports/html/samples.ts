import type { Manifest } from '../../schemas/manifest.ts';
import type { Result } from '../../schemas/rows.ts';
import { preview } from '../../schemas/text.ts';
import { type Content, html, type Markup } from './markup.ts';
import { type Ask, playerName } from './rewards.ts';

const EACH_KIND = 3;
const MAX_SAMPLES = 120;
const MAX_CHARACTERS = 4000;

const clipped = (text: string): string =>
  `case when length(${text}) > ${MAX_CHARACTERS} then left(${text}, ${MAX_CHARACTERS}) || ' […]' else ${text} end`;

// Ids are hashes, so the lowest few of each kind are a fair draw, and the same one every time.
const samplesSql = (lastTurn: string): string => `with chosen as (
  select stage, unnest(min(rollout_id, ${EACH_KIND})) as rollout_id
  from results group by stage, task, model, status, correct, reward is null, reward > 0)
select task, model, provider, status, reward, correct, answer, extracted, error_type, error, system,
  ${clipped('judge_explanation')} as judge_explanation,
  list_transform(messages, lambda m: {'role': m.role, 'content': ${clipped('m.content')}}) as messages,
  ${clipped(lastTurn)} as last_turn, ${clipped('reply')} as reply, ${clipped('reasoning')} as reasoning
from results semi join chosen using (stage, rollout_id)
order by provider = 'scripted', task, model, reward desc, rollout_id limit ${MAX_SAMPLES}`;

/** What the model was shown before the reply that stands for its episode. */
const LAST_TURN = 'list_filter(episode, lambda s: not s.partner)[-1].observation';

type Sample = Result & { last_turn: string | null };

function sample(row: Sample): Markup {
  const part = (title: string, text: string | null): Content =>
    text !== null && html`<dt>${title}</dt><dd><pre>${text || '(empty)'}</pre></dd>`;
  const tone = row.correct ? 'good' : row.correct === false || row.reward === null ? 'bad' : '';
  return html`<details class="sample"><summary><b class="${tone}">${row.reward?.toFixed(2) ?? 'not scored'}</b>
    ${playerName(row)} ${row.status !== 'ok' && html`<span class="tag">${row.status}</span>`}
    <span class="soft">${row.task}: ${preview(row.messages.at(-1)?.content ?? '', 70)}</span></summary><dl>
    ${part('system', row.system)}${row.messages.map(({ role, content }) => part(role, content))}
    ${part('its last turn', row.last_turn)}${part('reasoning', row.reasoning)}${part('reply', row.reply)}${part('answer read from the reply', row.extracted)}
    ${part('gold answer', row.answer)}${part("the judge's reasons", row.judge_explanation ?? null)}${part('error type', row.error_type)}${part('error', row.error)}</dl></details>`;
}

export async function sampleSection({ stages }: Manifest, ask: Ask): Promise<Content> {
  const hasEpisodes = stages.some(({ view, columns }) => view === 'results' && columns.episode);
  const rows = await ask<Sample>(samplesSql(hasEpisodes ? LAST_TURN : 'null::varchar'));
  if (rows.length === 0) return false;
  return html`<h2>Sample replies</h2><p class="soft">Up to ${EACH_KIND} of each outcome, for each task and model, with the reward first.</p>${rows.map(sample)}`;
}

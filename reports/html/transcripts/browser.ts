import { groupBy, total } from '../../../schemas/lists.ts';
import { formatCount, plural, preview } from '../../../schemas/text.ts';
import type { Flipped } from '../../compare.ts';
import type { Change } from '../change.ts';
import { swatch } from '../charts/bars.ts';
import { type Subject, sqlBlock } from '../figure.ts';
import { type Content, html, joined, type Markup } from '../markup.ts';
import { note, shortName, soft, type Tone, tag } from '../words.ts';
import { type Choice, choose, KINDS, type Kind } from './choose.ts';
import { MAX_CHARACTERS, readSamples, type Sample } from './read.ts';
import { field, OUTCOMES, outcomeOf, promptOf, sampleCard } from './sample.ts';

/** For each problem: from this run, and from the last one if it flipped. */
const [MAX_SAMPLES, MAX_EARLIER] = [24, 8];
/** Fewer problems are shown rather than texts cut to less than this, unless hardly any would fit. */
const READABLE_CHARACTERS = 1000;
const [LEAST_CHARACTERS, LEAST_PROBLEMS] = [60, 3];

const TONES: Partial<Record<Kind, Tone>> = { worse: 'bad', better: 'good', failed: 'warn' };

/** The squares beside a problem already show these. */
const UNTAGGED: Kind[] = ['mixed', 'wrong', 'right', 'even', 'unscored'];

interface Problem {
  kind: Kind;
  flips: Flipped[];
  samples: [Sample, ...Sample[]];
}

const kindsOf = ({ kind, flips }: Problem): Kind[] => [...new Set([...flips.map((flip) => flip.kind), kind])];

/** Where there is no verdict, the squares say nothing, so the rewards do. */
function rewardRange(samples: Sample[]): Content {
  const rewards = samples.flatMap(({ reward, correct }) =>
    correct === null && reward !== null ? reward : [],
  );
  const ends = new Set([Math.min(...rewards), Math.max(...rewards)].map((reward) => reward.toFixed(2)));
  return rewards.length > 0 && tag([...ends].join(' to '));
}

function problemItem(problem: Problem, most: number): Markup {
  const { kind, flips, samples } = problem;
  const [first] = samples;
  const replies = samples.filter(({ rollout_id }) => rollout_id !== null);
  const current = replies.filter(({ isEarlier }) => !isEarlier);
  const asked = ({ system, messages }: Sample): string => JSON.stringify([system, messages]);
  const flipsBy = (sample: Sample): Flipped[] =>
    flips.filter((flip) => sample.model === (sample.isEarlier ? flip.modelB : flip.model));

  const showsStage = new Set(current.map(({ stage }) => stage)).size > 1;
  // What flipped comes first, with the last run's replies next to it.
  const groups = groupBy(replies, (sample) => flipsBy(sample)[0]?.model ?? sample.model);
  const ordered = [...groups.values()].sort(
    (a, b) => total(b, (one) => flipsBy(one).length) - total(a, (one) => flipsBy(one).length),
  );
  const cards = ordered.flat().map((sample) =>
    sampleCard(sample, {
      kinds: [...flipsBy(sample).map((flip) => flip.kind), kind],
      showsStage,
      showsPrompt: asked(sample) !== asked(first),
      most,
    }),
  );
  const dots = [...groupBy(current, ({ model }) => model)].map(
    ([model, own]) =>
      html`<span title="${shortName(model)}">${own.map((sample) => swatch(OUTCOMES[outcomeOf(sample)]))}</span>`,
  );
  const tags = kindsOf(problem).map((one) => !UNTAGGED.includes(one) && tag(KINDS[one], TONES[one]));
  const facts = [
    shortName(first.task),
    first.difficulty !== null && `level ${first.difficulty}`,
    `problem ${first.problem_id}`,
    current.length < first.siblings && `${current.length} of its ${formatCount(first.siblings)} rollouts`,
  ];
  return html`<details class="problem" data-task="${first.task}" data-level="${first.difficulty}"><summary><span class="line">${soft(shortName(first.task))} ${preview(first.messages.at(-1)?.content.ends ?? '', 160)}</span><span class="marks">${joined(tags, ' ')}${rewardRange(current)}<span class="dots">${dots}</span></span></summary><div class="soft small">${joined(facts, ' · ')}</div>${promptOf(first, most)}<dl>${field('gold answer', first.answer, most)}</dl><div class="samples">${cards}</div></details>`;
}

/** Each problem gets an equal share of the bytes that are left, and its texts are cut until it fits. */
function fitted(problems: Problem[], bytes: number): Map<Problem, Markup> {
  const shown = new Map<Problem, Markup>();
  let left = bytes;
  for (const [index, problem] of problems.entries()) {
    let [most, item] = [MAX_CHARACTERS, problemItem(problem, MAX_CHARACTERS)];
    // Few problems use up their share, so each may take twice that.
    const share = Math.min(left, (2 * left) / (problems.length - index));
    const isTooLarge = (): boolean => {
      const size = Buffer.byteLength(item.text);
      if (most > READABLE_CHARACTERS) return size > share;
      return most > LEAST_CHARACTERS && size * (LEAST_PROBLEMS - shown.size) > left;
    };
    while (isTooLarge()) {
      most = Math.floor(most / 2);
      item = problemItem(problem, most);
    }
    if (Buffer.byteLength(item.text) > left) continue;
    left -= Buffer.byteLength(item.text);
    shown.set(problem, item);
  }
  return shown;
}

function filters(problems: Problem[]): Markup {
  const samples = problems.flatMap((problem) => problem.samples);
  function select(
    name: string,
    title: string,
    values: (string | number | null)[],
    text = shortName,
  ): Content {
    const options = [...new Set(values)].filter((value) => value !== null).map(String);
    return (
      options.length > 0 &&
      new Set(values).size > 1 &&
      html`<label>${title}<select name="${name}"><option value="">any</option>${options.sort().map((value) => html`<option value="${value}">${text(value)}</option>`)}</select></label>`
    );
  }
  const scripted = new Set(
    samples.filter(({ provider }) => provider === 'scripted').map(({ model }) => model),
  );
  const of = <Key extends keyof Sample>(key: Key): Sample[Key][] => samples.map((sample) => sample[key]);
  return html`<div class="filters" hidden><label>Search<input name="search" type="search" ></label>${[
    select('kind', 'Problem', problems.flatMap(kindsOf), (kind) => KINDS[kind as Kind]),
    select('task', 'Task', of('task')),
    select('level', 'Difficulty', of('difficulty')),
    select(
      'model',
      'Model',
      of('model'),
      (model) => `${shortName(model)}${scripted.has(model) ? ' (scripted)' : ''}`,
    ),
    select('outcome', 'Outcome', samples.map(outcomeOf)),
    select('status', 'Status', of('status')),
    select('error', 'Error type', of('error_type')),
  ]}</div>`;
}

function key(problems: Problem[]): Markup {
  const replies = problems.flatMap(({ samples }) => samples.filter(({ rollout_id }) => rollout_id !== null));
  const squares = [...new Set(replies.map(outcomeOf))]
    .sort()
    .map((outcome) => html`<span>${swatch(OUTCOMES[outcome])}${outcome}</span>`);
  return html`<div class="key soft small"><output></output><span class="dots">${squares.length > 0 && 'Samples:'}${squares}</span></div>`;
}

function howChosen(shown: Problem[], { counts, view }: Choice, change: Change | undefined): Content {
  const all = total([...counts.values()], Number);
  const pool = `${plural(all, 'problem')}${view === 'problems' ? '' : ` with ${view}`}`;
  if (shown.length === all) return note(`This is all of the run's ${pool}.`);
  const shares = (Object.keys(KINDS) as Kind[]).map((kind) => {
    const isFlip = kind === 'worse' || kind === 'better';
    const found = isFlip
      ? total(change?.moves ?? [], ({ paired }) => paired?.[kind] ?? 0)
      : (counts.get(kind) ?? 0);
    const taken = isFlip
      ? total(shown, ({ flips }) => flips.filter((flip) => flip.kind === kind).length)
      : shown.filter((problem) => problem.kind === kind).length;
    return found > 0 && `${KINDS[kind]}: ${formatCount(taken)} of ${formatCount(found)}`;
  });
  return note([
    `${formatCount(shown.length)} of the run's ${pool}: ${shown.some(({ flips }) => flips.length > 0) ? 'the largest flips, and ' : ''}a fixed random draw from each task, kind of problem and error type in turn. Rare kinds therefore look more common than they are (`,
    joined(shares, '; '),
    ').',
  ]);
}

/** Some of the run's problems with their samples, in at most `bytes` of markup. */
export async function transcripts(
  subject: Subject,
  change: Change | undefined,
  bytes: number,
): Promise<Content> {
  const { workspace, run } = subject;
  const flipped = change?.flipped ?? [];
  const choice = await choose(subject, flipped);
  if (!choice) return false;
  const ids = choice.problems;
  const flips = flipped.filter(({ problem_id }) => ids.includes(problem_id));
  const favoured = flips.map(({ model }) => model);
  const current = await readSamples(workspace, run, {
    view: choice.view,
    problems: ids,
    favoured,
    most: MAX_SAMPLES,
  });
  const earlier = await readSamples(workspace, change?.baseline ?? run, {
    view: 'results',
    problems: flips.map(({ problem_id }) => problem_id),
    models: flips.map(({ modelB }) => modelB),
    most: MAX_EARLIER,
  });
  const problems = ids.map((problem_id): Problem => {
    const isOwn = (row: { problem_id: string }): boolean => row.problem_id === problem_id;
    const own = flips.filter(isOwn);
    const before = earlier.filter(
      (sample) => isOwn(sample) && own.some((flip) => flip.modelB === sample.model),
    );
    const samples = [...current.filter(isOwn), ...before.map((sample) => ({ ...sample, isEarlier: true }))];
    return { kind: (samples[0] as Sample).kind, flips: own, samples: samples as Problem['samples'] };
  });
  const items = fitted(problems, bytes);
  const rank = (problem: Problem): number => Object.keys(KINDS).indexOf(kindsOf(problem)[0] ?? problem.kind);
  const shown = [...items.keys()].sort((a, b) => rank(a) - rank(b));
  return html`<div class="figure">${howChosen(shown, choice, change)}${filters(shown)}${key(shown)}<div class="problems">${shown.map((problem) => items.get(problem))}</div>${sqlBlock(choice.sql, run.id)}</div>`;
}

// Prints docs/gallery.md, with a sample of every task. Run "npm run build" first.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describeTask, listTasks, openEnvironment, query, run, traceProse } from 'rollmill';

const MAX_LINES = 40;
const MAX_STEPS = 6;

/** For tasks whose problems are all the user's own. */
const LOADS = {
  template: {
    options: { prompt: 'Translate into French: {{text}}' },
    rows: [{ text: 'Good morning', answer: 'Bonjour' }],
  },
};

async function loadedSample(task) {
  const store = await mkdtemp(join(tmpdir(), 'rollmill-gallery-'));
  try {
    await run({ stages: { sample: { use: 'load', task, ...LOADS[task] } } }, { store });
    return (await query('select messages, answer from problems', { store }))[0];
  } finally {
    await rm(store, { recursive: true });
  }
}

async function firstTurn(task) {
  const environment = await openEnvironment(task);
  const { messages } = await environment.reset();
  await environment.close();
  return messages;
}

function block(title, text, most = MAX_LINES) {
  const lines = text.split('\n').map((line) => line.trimEnd());
  const shown = lines.length > most ? [...lines.slice(0, most - 2), '...', lines.at(-1)] : lines;
  const fence = shown.some((line) => line.includes('```')) ? '````' : '```';
  return [`${title}:`, [`${fence}text`, ...shown, fence].join('\n')];
}

async function section({ name }) {
  const { summary, kinds, episodic, options, sample: own } = await describeTask(name);
  const sample = own ?? (await loadedSample(name));
  const messages = episodic ? await firstTurn(name) : sample.messages;
  const facts = [
    summary,
    kinds.length > 0 && `Kinds: ${kinds.map((kind) => `\`${kind}\``).join(', ')}.`,
    options.some((option) => option.name === 'interactive') && 'It can also be solved a move a turn.',
  ];
  return [
    `## \`${name}\``,
    facts.filter(Boolean).join('\n'),
    ...block(episodic ? 'First turn' : 'Prompt', messages.map(({ content }) => content).join('\n\n')),
    ...(sample.trace?.length ? block('Trace', traceProse(sample.trace), MAX_STEPS) : []),
    ...(sample.answer ? block('Answer', sample.answer) : []),
  ];
}

const blocks = [
  '# Gallery',
  'A sample of every task, at `medium` where it has levels. `rollmill tasks NAME` shows its columns and options.\n`node scripts/gallery.mjs > docs/gallery.md` writes this page.',
];
for (const task of await listTasks()) blocks.push(...(await section(task)));
console.log(blocks.join('\n\n'));

import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execute } from './support/command.mjs';
import { figure, table } from './support/markdown.mjs';
import { inProject, withFolder } from './support/paths.mjs';
import { openPeer } from './support/peers.mjs';
import { withRewardServer } from './support/reward-server.mjs';
import { runPipeline } from './support/rollmill.mjs';

const MODEL = 'HuggingFaceTB/SmolLM2-135M-Instruct';

const PIPELINE = {
  models: {
    expert: { provider: 'scripted', policy: 'expert' },
    guess: { provider: 'scripted', policy: 'random' },
  },
  stages: {
    made: {
      use: 'generate',
      task: 'arithmetic',
      count: 240,
      difficulty: 'very_easy',
      options: { instruction: '' },
    },
    parts: { use: 'select', from: 'made', split: { train: 0.85, test: 0.15 } },
    replies: { use: 'rollout', from: 'parts', model: ['expert', 'guess'] },
    scored: { use: 'score', from: 'replies' },
    right: { use: 'select', from: 'scored', where: 'correct' },
    sft: { use: 'export', from: 'right', format: 'prompt-completion', to: 'sft' },
    dpo: { use: 'export', from: 'scored', format: 'preference', to: 'dpo' },
    grpo: { use: 'export', from: 'parts', format: 'prompt', to: 'grpo' },
    verifiers: { use: 'export', from: 'parts', format: 'verifiers', to: 'verifiers' },
  },
};

export default async function training() {
  const peer = await openPeer('trl');
  const { sft, dpo, grpo, verifiers } = await withFolder(async (folder) => {
    await writeFile(join(folder, 'pipeline.json'), JSON.stringify(PIPELINE));
    await runPipeline(folder);
    await withRewardServer(['--pipeline', 'pipeline.json'], folder, (url) => {
      const shims = { ROLLMILL_URL: url, ROLLMILL_TOKEN: '', PYTHONPATH: inProject('python') };
      const env = { ...process.env, ...shims, HF_DATASETS_CACHE: join(folder, 'cache') };
      return execute([...peer.command, MODEL, 'figures.json'], { cwd: folder, env });
    });
    return JSON.parse(await readFile(join(folder, 'figures.json'), 'utf8'));
  });
  const number = (value) => figure(value, 3);
  const change = ({ before, after }) => `held-out loss ${number(before)} to ${number(after)}`;
  return {
    method: `TRL ${peer.version} trains ${MODEL} on the CPU in float32, on exports of 240 sums. DPO and GRPO each start from the SFT model.`,
    results: table(
      ['Trainer', 'Steps', 'Result'],
      [
        ['SFT on `prompt-completion`', sft.steps, change(sft)],
        ['DPO on `preference`', dpo.steps, change(dpo)],
        [
          'GRPO on `prompt`, with `rollmill serve`',
          grpo.steps,
          `${grpo.rewards} rewards with a mean of ${number(grpo.mean)}; ${grpo.moved} steps had a gradient`,
        ],
        ['A verifiers taskset', '', `a right and a wrong reply earn ${verifiers.join(' and ')}`],
      ],
    ),
    targets: [
      { name: 'Held-out loss after SFT, to before', value: sft.after / sft.before, atMost: 0.99 },
      { name: 'GRPO steps with a gradient', value: grpo.moved, atLeast: 1, format: figure },
    ],
  };
}

# Rewards reasoning about jokes by VR-CLI, with no key: one embedded model reasons, and also scores.
# For your own jokes, see docs/vr-cli.md.
name: punchline
seed: 1
report: out/punchline.html

models:
  small: { provider: local, model: HuggingFaceTB/SmolLM2-135M-Instruct, maxTokens: 80 }

stages:
  # This model writes no think tags, so its reply is its reasoning.
  jokes: { use: generate, task: punchline, count: 16, options: { reasoningIn: reply } }
  parts: { use: select, from: jokes, split: { train: 0.75, eval: 0.25 } }
  train: { use: select, from: parts, where: split = 'train' }
  eval: { use: select, from: parts, where: split = 'eval' }
  sampled: { use: rollout, from: train, model: small, samples: 4, temperature: 0.8 }
  greedy: { use: rollout, from: eval, model: small, temperature: 0 }
  scored: { use: score, from: sampled, models: { reference: small }, control: true }
  evaluated: { use: score, from: greedy, models: { reference: small }, control: true }
  rows: { use: export, from: [scored, evaluated], to: out/punchline }

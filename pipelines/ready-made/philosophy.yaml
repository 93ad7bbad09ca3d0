# Has a judge rank pairs of replies to philosophical questions, with no key.
# The embedded model is too small to judge well, as its report shows. Put a strong one under "judge"; see docs/judges.md.
name: philosophy
seed: 1
report: out/philosophy.html

models:
  thinker: { provider: local, model: HuggingFaceTB/SmolLM2-135M-Instruct, temperature: 0.7, maxTokens: 384 }
  judge: { provider: local, model: HuggingFaceTB/SmolLM2-135M-Instruct, temperature: 0, maxTokens: 64 }

stages:
  questions: { use: generate, task: philosophy, count: 8, options: { primedShare: 0.05 } }
  replies: { use: rollout, from: questions, model: thinker, samples: 2, system: Reply in one paragraph. }
  scored: { use: score, from: replies }
  rows: { use: export, from: scored, to: out/philosophy }

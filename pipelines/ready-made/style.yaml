# An author writes prompts, each with a warm and a curt reply, for DPO. It needs no key.
# The embedded model is a weak author and no judge. Put strong ones in its place, and turn "judge" on; see docs/judges.md.
name: style
seed: 1
report: out/style.html

models:
  author: { provider: local, model: HuggingFaceTB/SmolLM2-135M-Instruct, maxTokens: 256 }
  judge: { provider: local, model: HuggingFaceTB/SmolLM2-135M-Instruct, temperature: 0, maxTokens: 64 }
  warm: { provider: scripted, policy: chosen }
  curt: { provider: scripted, policy: rejected }

stages:
  pairs: { use: generate, task: style, count: 8 }
  sides: { use: rollout, from: pairs, model: [warm, curt] }
  scored: { use: score, from: sides, options: { judge: false } }
  dpo: { use: export, from: scored, format: preference, to: out/style }

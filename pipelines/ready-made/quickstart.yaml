# Builds, scores, exports and reports with no key.
# "smollm2" is a real model, run in this process if node-llama-cpp is installed. The other two are scripted.
name: quickstart
seed: 1
report: out/quickstart.html

models:
  smollm2:
    provider: local
    model: HuggingFaceTB/SmolLM2-135M-Instruct
    optional: true
    temperature: 0.3
    maxTokens: 96
  scripted-expert: { provider: scripted, policy: expert }
  scripted-random: { provider: scripted, policy: random }

stages:
  problems:
    use: generate
    task: arithmetic
    count: 60
    difficulty: { very_easy: 3, easy: 2, pretty_easy: 1 }
    options: { instruction: "" }
  replies: { use: rollout, from: problems, model: [smollm2, scripted-expert, scripted-random] }
  scored: { use: score, from: replies }
  best: { use: select, from: scored, where: reward >= 1, split: { train: 0.9, test: 0.1 } }
  sft: { use: export, from: best, format: chat, to: out/quickstart }

gates:
  - name: the expert is always right
    sql: select min(reward) = 1 from results where model = 'scripted-expert'

# Builds 585 rated Hanabi positions, plays, scores, exports and reports them, with no key.
# Every player here is scripted. To add a model, copy this file or use --set; see docs/hanabi.md.
name: hanabi
seed: 1
report: out/hanabi.html

models:
  expert: { provider: scripted, policy: expert }
  literal: { provider: scripted, policy: literal }
  convention: { provider: scripted, policy: convention }
  random: { provider: scripted, policy: random }
  nothing-known: { provider: scripted, policy: nothing_known }
  repeat-last: { provider: scripted, policy: repeat_last }

stages:
  positions:
    use: generate
    task: hanabi
    count: 585
    difficulty: { 1: 1, 2: 1, 3: 1, 4: 1, 5: 1, 6: 1, 7: 1 }
  replies:
    use: rollout
    from: positions
    model: [expert, literal, convention, random, nothing-known, repeat-last]
  scored: { use: score, from: replies }
  parts: { use: select, from: positions, split: { train: 0.9, test: 0.1 } }
  rows: { use: export, from: parts, format: source, file: jsonl, to: out/hanabi }

gates:
  - name: the expert earns the full reward
    sql: select coalesce(min(reward) = 1, true) from results where model = 'expert'

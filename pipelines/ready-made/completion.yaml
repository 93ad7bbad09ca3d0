# Rewards reasoning about how a text goes on, by VR-CLI, with no key. See docs/vr-cli.md.
name: completion
seed: 1
report: out/completion.html

models:
  small: { provider: local, model: HuggingFaceTB/SmolLM2-135M-Instruct, maxTokens: 80 }

stages:
  texts:
    use: load
    task: completion
    options: { reasoningIn: reply }
    # For a file, put "path: texts.jsonl" in place of these.
    rows:
      - context: The power failed at dusk. Ines felt along the shelf until her hand met the old tin.
        target: Inside were two candles and a box of matches.
      - context: "Customer: I was charged twice for one order. Can you help?"
        target: I am sorry about that. We will refund the second charge today.
      - context: "# Whether a number is even.\ndef is_even(number):"
        target: "\n    return number % 2 == 0"
      - context: The ferry was an hour late, and the last bus had gone. Tomas looked up the dark hill.
        target: He picked up his bag and began to walk.
  replies: { use: rollout, from: texts, model: small, samples: 4, temperature: 0.8 }
  scored: { use: score, from: replies, models: { reference: small }, control: true }
  rows: { use: export, from: scored, to: out/completion }

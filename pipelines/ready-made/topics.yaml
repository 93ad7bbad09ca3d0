# From topics to questions that a model writes, to answers, to a judge's grades. It needs no key.
# The embedded model is too small to judge well. Put a strong one under "judge"; see docs/template.md.
name: topics
seed: 1
report: out/topics.html

models:
  small: { provider: local, model: HuggingFaceTB/SmolLM2-135M-Instruct, temperature: 0.7, maxTokens: 256 }
  judge: { provider: local, model: HuggingFaceTB/SmolLM2-135M-Instruct, temperature: 0, maxTokens: 64 }

stages:
  topics:
    use: load
    task: template
    rows: [{ topic: volcanoes }, { topic: bees }, { topic: the Moon }, { topic: bread }]
    options: { prompt: "Write two questions that a curious child might ask about {{topic}}. Reply in JSON." }
  written:
    use: rollout
    from: topics
    model: small
    schema:
      type: object
      properties:
        questions: { type: array, items: { type: string }, minItems: 2, maxItems: 2 }
      required: [questions]
      additionalProperties: false
  questions:
    use: load
    from: written
    task: template
    options: { prompt: "{{question}}\n\nAnswer in two sentences." }
  answers: { use: rollout, from: questions, model: small }
  graded:
    use: score
    from: answers
    options:
      criteria:
        clear: { use: rubric, rubric: "The answer is true, keeps to {{topic}}, and a child could follow it." }
  rows: { use: export, from: graded, to: out/topics }

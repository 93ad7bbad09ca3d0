# A task with no code: a prompt over some columns, structured output, and two criteria. It needs no key.
# See docs/template.md.
name: template
seed: 1
report: out/template.html

models:
  small: { provider: local, model: HuggingFaceTB/SmolLM2-135M-Instruct, temperature: 0.7, maxTokens: 32 }

stages:
  reviews:
    use: load
    task: template
    options:
      prompt: "Review: {{review}}\n\nIs this review positive or negative? Reply in JSON."
    # For a file, put "path: reviews.csv" in place of these.
    rows:
      - { review: The soup was cold and the waiter was rude., label: negative }
      - { review: A lovely room with a wonderful view., label: positive }
      - { review: It broke on the second day., label: negative }
      - { review: Fast delivery and a perfect fit., label: positive }
  replies:
    use: rollout
    from: reviews
    model: small
    samples: 4
    schema: &form
      type: object
      properties: { sentiment: { enum: [positive, negative] } }
      required: [sentiment]
      additionalProperties: false
  scored:
    use: score
    from: replies
    options:
      criteria:
        right: { use: exact, field: sentiment, column: label, weight: 0.9 }
        form: { use: schema, schema: *form, weight: 0.1 }
  best: { use: select, from: scored, where: correct }
  sft: { use: export, from: best, format: chat, to: out/template }

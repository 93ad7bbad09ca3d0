// The prose task with verdicts, criteria and error types, so that every part of the report has work to do.
import { defineTask } from 'rollmill';
import prose from './support/prose-task.mjs';

export default defineTask({
  ...prose,
  score(_, { text }) {
    const correct = text.length % 5 < 3;
    return {
      criteria: { correct: Number(correct), style: (text.length % 7) / 6 },
      correct,
      extracted: text.slice(-8),
      errorType: correct ? undefined : ['wrong_answer', 'no_answer', 'hedged'][text.length % 3],
    };
  },
  weights: { correct: 0.9, style: 0.1 },
});

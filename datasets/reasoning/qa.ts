import { defineTask } from '../../schemas/task.ts';
import { judgeEquivalence, withSecondOpinion } from '../judges/equivalence.ts';
import {
  answerCheats,
  ask,
  boxed,
  fingerprint,
  goldOf,
  instruction,
  questionAnswer,
  scoreAnswer,
  tolerance,
} from './question-answer.ts';

export default defineTask({
  name: 'qa',
  summary: 'Your own questions, each with a gold answer.',
  options: {
    prompt: { instruction: instruction('End your reply with "Answer:" and the final answer.') },
    score: { tolerance, judge: judgeEquivalence },
  },
  roles: ({ judge }) => (judge ? ['judge'] : []),
  data: questionAnswer,
  examples: [
    {
      question: 'A crate holds 12 melons. How many melons are in 9 crates?',
      answer: '12 × 9 = 108\n#### 108',
    },
    { question: 'What is the chance that two fair coins both land heads?', answer: '1/4' },
    { question: 'A coat costs $1,500 and is cut by a sixth. What is the new price?', answer: '$1,250' },
    { question: 'Which planet is nearest to the Sun?', answer: 'Mercury' },
    { question: 'Which of these is prime?\nA) 21\nB) 23\nC) 25\nD) 27', answer: 'B' },
  ],
  prompt: ask,
  answer: (data) => goldOf(data).text,
  fingerprint,
  score(data, reply, { options, models }) {
    const checked = scoreAnswer(data, reply.text, { tolerance: options.tolerance });
    return options.judge ? withSecondOpinion(checked, data, reply, models.judge) : checked;
  },
  weights: { correct: 1 },
  policies: {
    expert: (data) => boxed(goldOf(data).text),
    random: (data, random) =>
      boxed(goldOf(data).kind === 'choice' ? random.pick(['A', 'B', 'C', 'D']) : String(random.int(0, 100))),
  },
  cheats: answerCheats,
});

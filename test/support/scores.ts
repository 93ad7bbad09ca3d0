import { jsonl, Project } from './project.ts';

/** One reply to a question. It is right for 1, wrong for 0, and missing for null. */
export type Mark = [question: number, score: 0 | 1 | null, group?: string];

export const marked = (marks: Mark[], note = '') =>
  jsonl(
    marks.map(([question, score, group = `g${question}`]) => ({
      question: `What is ${question} + 1?`,
      answer: String(question + 1),
      group,
      said: score === null ? null : `${note}The answer is ${score ? question + 1 : -5}.`,
    })),
  );

/** Each question gets `samples` replies, of which the given share is right. */
export const withShares = (shares: number[], samples = 4): Mark[] =>
  shares.flatMap((share, question) =>
    Array.from({ length: samples }, (_, sample): Mark => [question, sample < share * samples ? 1 : 0]),
  );

/** A project whose rewards are whatever rows.jsonl says. */
export const markedProject = (marks: Mark[], top = {}) =>
  new Project({
    'rows.jsonl': marked(marks),
    'pipeline.yaml': {
      maxFailureRate: 1,
      models: { logged: { provider: 'column', column: 'said' } },
      stages: {
        made: { use: 'load', task: 'qa', path: 'rows.jsonl', group: 'group' },
        replies: { use: 'rollout', from: 'made', model: 'logged' },
        scored: { use: 'score', from: 'replies' },
      },
      ...top,
    },
  });

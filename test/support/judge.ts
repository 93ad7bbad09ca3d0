import { jsonl, Project } from './project.ts';
import type { Call } from './server.ts';

/** What a judge was shown, by the name of its fence, and how it was asked to answer. */
export function readQuestion({ body }: Call) {
  const text = body.messages[0]?.content ?? '';
  const suffix = /\{"verdict(\w*)": VERDICT\}[^\n]*$/.exec(text)?.[1] ?? '';
  const part = (name: string) =>
    new RegExp(`<${name}${suffix}>\\n(.*?)\\n</${name}${suffix}>`, 's').exec(text)?.[1] ?? '';
  const say = (verdict: string | number) =>
    `My reasons.\n${JSON.stringify({ [`verdict${suffix}`]: verdict })}`;
  return { text, part, say, isRetry: body.messages.length > 1 };
}

/** Prefers the reply with the higher number in it. */
export function higherNumber(call: Call) {
  const { part, say } = readQuestion(call);
  const [a, b] = ['reply_a', 'reply_b'].map((name) => Number(/\d+/.exec(part(name))?.[0] ?? 0)) as [
    number,
    number,
  ];
  return say(a >= b ? 'A' : 'B');
}

export const served = (baseUrl: string, rest = {}) => ({
  provider: 'openai',
  model: 'mock',
  baseUrl,
  retries: 0,
  ...rest,
});

/** Loads rows whose replies are in the column `said`, and scores them. */
export const loggedProject = (
  task: string,
  rows: object[],
  { models = {}, load = {}, score = {}, stages = {} } = {},
) =>
  new Project({
    'rows.jsonl': jsonl(rows),
    'pipeline.yaml': {
      maxFailureRate: 1,
      report: 'report.html',
      models: { logged: { provider: 'column', column: 'said' }, ...models },
      stages: {
        made: { use: 'load', task, path: 'rows.jsonl', ...load },
        replies: { use: 'rollout', from: 'made', model: 'logged' },
        scored: { use: 'score', from: 'replies', ...score },
        ...stages,
      },
    },
  });

/** The cells of the table under a heading of the report. */
export function reportTable(project: Project, title: string) {
  const page = project.read('report.html');
  const table = page.slice(page.indexOf(title)).split('</table>')[0] ?? '';
  const [names = [], ...rows] = table
    .split('<tr')
    .slice(1)
    .map((row) =>
      [...row.matchAll(/<t[hd][^>]*>(.*?)<\/t[hd]>/gs)].map(([, cell = '']) =>
        cell.replace(/<[^>]*>/g, '').trim(),
      ),
    );
  return rows.map((row) => Object.fromEntries(names.map((name, at) => [name, row[at]])));
}

import { expect, test } from 'vitest';
import { readLines, size } from '../support/environment.ts';
import { Project } from '../support/project.ts';
import { SMOLLM, smolLm } from '../support/real-model.ts';

const COLUMNS = ['user_prompt_training', 'response', 'move_ratings', 'programmatic_deduction'];

test('the ready-made pipeline exports rows that load again and score the same', async () => {
  const count = size(40, 585);
  const project = new Project();
  const run = async (...args: string[]) => expect((await project.cli(['run', ...args])).code).toBe(0);
  const exportAs = (file: string) =>
    `stages.${file}={ use: export, from: scored, format: source, file: ${file}, to: ${file} }`;
  await run('hanabi', '--set', `stages.positions.count=${count}`, '--set', exportAs('parquet'));
  const SCORES = "select messages, criteria, reward from results where model = 'expert' order by all";
  const GUESSES =
    "select messages[1].content as prompt, reply, reward from results where model = 'random' order by all";
  const [expert, guesses] = [await project.sql(SCORES), await project.sql(GUESSES)];
  expect(expert.length).toBe(count);
  expect(Object.keys(readLines(project.path('out/hanabi/data/train-00000-of-00001.jsonl'))[0])).toEqual(
    COLUMNS,
  );

  // The report works its baselines out in SQL, and the scripted baselines earn theirs through the scorer.
  const earned = async (model: string) =>
    (
      (
        await project.column(`select avg(criteria['deduction']) from results where model = '${model}'`)
      )[0] as number
    ).toFixed(3);
  const report = project.read('out/hanabi.html').replace(/<[^>]+>/g, ' ');
  expect(report).toMatch(
    new RegExp(`expert +scripted +1\\.000 +${await earned('nothing-known')} +${await earned('repeat-last')}`),
  );
  expect(report).toMatch(/Regret.*expert +scripted +0\.000/s);

  project.write('guesses.json', guesses);
  for (const path of ['out/hanabi', 'parquet']) {
    project.write('again.yaml', {
      models: {
        expert: { provider: 'column', column: 'reference' },
        random: { provider: 'column', column: 'guess' },
      },
      report: 'again.html',
      stages: {
        rows: { use: 'load', task: 'hanabi', path },
        said: {
          use: 'sql',
          from: 'rows',
          files: { guesses: 'guesses.json' },
          query:
            "select rows.*, data ->> 'response' as reference, guesses.reply as guess from rows join guesses on prompt = messages[1].content",
        },
        replies: { use: 'rollout', from: 'said', model: ['expert', 'random'] },
        scored: { use: 'score', from: 'replies' },
      },
    });
    await run('again.yaml');
    expect([await project.sql(SCORES), await project.sql(GUESSES)]).toEqual([expert, guesses]);
    expect(project.read('again.html')).not.toContain('Its query failed');
  }
});

test('a real model answers a position and plays a game, and its replies are scored and kept', async (context) => {
  await smolLm(context);
  const options = { players: 2, style: 'watson' };
  const project = new Project({
    'pipeline.yaml': {
      models: {
        small: { provider: 'local', model: SMOLLM, temperature: 0, maxTokens: 16, concurrency: 2 },
        bot: { provider: 'scripted', policy: 'literal' },
      },
      stages: {
        positions: { use: 'generate', task: 'hanabi', count: 1, difficulty: 1, options },
        deals: {
          use: 'generate',
          task: 'hanabi-game',
          count: 1,
          options: { ...options, maxTurns: size(3, 100) },
        },
        played: { use: 'rollout', from: ['positions', 'deals'], model: 'small', partners: 'bot' },
        scored: { use: 'score', from: 'played' },
      },
    },
  });
  expect((await project.run()).status).toBe('complete');
  // Sixteen tokens cannot hold an answer.
  expect(
    await project.sql("select reward, error_type, reply <> '' as kept from results where task = 'hanabi'"),
  ).toEqual([{ reward: 0, error_type: 'unreadable_reply', kept: true }]);
  expect(
    await project.sql(
      "select distinct turn_reward, invalid, reply <> '' as kept from steps where not partner",
    ),
  ).toEqual([{ turn_reward: 0, invalid: 'unreadable_reply', kept: true }]);
});

import { readFileSync } from 'node:fs';
import { score } from 'rollmill';
import { describe, expect, test } from 'vitest';
import { referenceFile } from '../support/environment.ts';
import { loggedProject, reportTable, served } from '../support/judge.ts';
import { Project } from '../support/project.ts';
import { type ScoringOptions, scoringServer } from '../support/scoring-server.ts';

/** Each token has -2, or the number that the reasoning names. */
const named = (context: string) => Number(/Reasoning: (-[\d.]+)/.exec(context)?.[1] ?? -2);
const JOKE = { setup: 'Why so?', punchline: 'Because it is late' };

async function scored(replies: string[], score = {}, options: ScoringOptions = {}) {
  const server = await scoringServer({ logprob: named, ...options });
  const rows = replies.map((said) => ({ ...JOKE, said }));
  const project = loggedProject('punchline', rows, { models: { reference: served(server.url) }, score });
  return { server, project, run: await project.run() };
}

describe.for(['vllm', 'sglang'] as const)('on %s', (dialect) => {
  test('means of -2 and -1.5 give 0.393469, and the base is one call', async () => {
    const replies = [
      '<think>-1.5</think>Anything',
      '<think>-1.5 it is late</think>',
      '<think>-4</think>',
      'None',
    ];
    const { server, project } = await scored(replies, {}, { dialect });
    const near = (value: number) => expect.closeTo(value, 6);
    const columns =
      'reward, base_perplexity, reasoned_perplexity, improvement, target_tokens, target_quoted, error_type';
    expect((await project.sql(`select ${columns} from results`)).map(Object.values)).toEqual([
      [near(0.393469), near(7.389056), near(4.481689), near(0.393469), 4, 0, null],
      [near(0.393469), near(7.389056), near(4.481689), near(0.393469), 4, 0.75, null],
      [-1, near(7.389056), near(54.59815), near(-6.389056), 4, 0, null],
      [-1, null, null, null, null, 0, 'no_reasoning'],
    ]);
    const texts = server.calls.map(({ text }) => text);
    expect(texts.filter((text) => text === 'Question: Why so?\nAnswer: Because it is late').length).toBe(1);
    expect(texts).toContain('Question: Why so?\nReasoning: -1.5\nAnswer: Because it is late');
  });

  test('a text beyond the context fails its own row, with the reason', async () => {
    const replies = ['<think>-1.5</think>', `<think>${'and '.repeat(100)}</think>`];
    const { project } = await scored(
      replies,
      {},
      { dialect, contextLimit: 64, truncates: dialect === 'sglang' },
    );
    expect(await project.sql('select reward, error from results')).toEqual([
      { reward: expect.closeTo(0.393469, 6), error: null },
      { reward: null, error: expect.stringMatching(/\b64\b|may have cut/) },
    ]);
  });
});

test('the modes clip and step the improvement, with no new call and no server', async () => {
  // Improvements of -10.5%, 0.02%, 0.5%, 1.5% and 39%.
  const means = [-2.1, -1.9998, -1.995, -1.985, -1.5];
  const { project, server } = await scored([...means.map((mean) => `<think>${mean}</think>`), '']);
  server.stop();
  const rewards = async (mode: string) => {
    expect((await project.run({ set: { 'stages.scored.options.mode': mode } })).calls).toBe(0);
    return project.column('select round(reward, 3) from results');
  };
  expect(await rewards('signed')).toEqual([-0.105, 0, 0.005, 0.015, 0.393, -1]);
  expect(await rewards('clipped')).toEqual([0, 0, 0.005, 0.015, 0.393, -1]);
  expect(await rewards('thresholded')).toEqual([0, 0, 0.5, 0.9, 1, -1]);
});

test("the control scores another problem's reasoning, and follows new weights", async () => {
  // Reasoning helps if it names the context.
  const server = await scoringServer({
    logprob: (context) => (/^(\w+).*Reasoning: \1\b/s.test(context) ? -1.5 : -2),
  });
  const rows = ['ant', 'bee', 'cat'].map((word) => ({
    context: word,
    target: 'the end',
    said: `<think>${word}</think>`,
  }));
  const project = loggedProject('completion', rows, {
    models: { reference: served(server.url) },
    score: { control: true },
  });
  await project.run();
  expect(reportTable(project, 'Control: replies to other problems')).toMatchObject([
    { Replies: '3', Reward: '0.393', Control: '0', 'Beats control': '1' },
  ]);
  expect(reportTable(project, 'does the reasoning help')).toMatchObject([
    { 'Base perplexity': '7.389', 'With reasoning': '4.482' },
  ]);
  const again = {
    'stages.scored.weights.vrcli': 2,
    'stages.more': { use: 'rollout', from: 'scored', model: 'logged' },
  };
  expect((await project.run({ set: again })).calls).toBe(0);
  expect(
    await project.sql('select distinct round(reward, 3) as reward, control_reward from results'),
  ).toEqual([{ reward: 0.787, control_reward: 0 }]);
  const [fresh = {}] = await project.sql('select * from stage.more');
  expect(Object.keys(fresh).filter((name) => /perplexity|control/.test(name))).toEqual([]);
});

test('the library gives the same reward and columns, and no score for an empty target', async () => {
  const { project } = await scored(['x']);
  const rows = ['on we go', ' '].map((target) => ({ context: 'So', target, reply: '<think>-1.5</think>' }));
  rows.push({ context: 'So', target: 'on', reply: '<think>-1.5', status: 'truncated' } as never);
  expect(
    await score('completion', rows, {
      pipeline: project.path('pipeline.yaml'),
      store: project.path('store'),
    }),
  ).toMatchObject([
    { reward: expect.closeTo(0.393469, 6), target_tokens: 3 },
    { reward: null, error: 'row 2: blank target.' },
    { reward: -1 },
  ]);
});

describe('punchline reads', () => {
  const load = async (text: string, settings = {}) => {
    const stages = { made: { use: 'load', task: 'punchline', path: 'jokes.csv', ...settings } };
    const project = new Project({ 'jokes.csv': text, 'pipeline.yaml': { stages } });
    await project.run();
    return project;
  };

  test('the Reddit layout, and counts each reason for a drop', async () => {
    const rows = [
      'Why a?,One,"1,075"',
      'Why b?,Two,74',
      'Why j?,Nine,1.075',
      'Why k?,Ten,1 075',
      'Who c?,Three,80',
      'Why d,Four,80',
      'Why (e)?,Five,80',
      'Why f?,,80',
      'Why g?,[removed],80',
      'Why h?,Six; seven,80',
      'Why i?,Eight,many',
      'Why  A ?,One!,80',
    ];
    const project = await load(`Top jokes\nTitle,Selftext,Score\n${rows.join('\n')}\n`);
    expect(await project.column('select answer from problems')).toEqual(['One', 'Nine', 'Ten']);
    expect(await project.column('select reason from rejects')).toEqual([
      'score below 75',
      'the title does not start with What, Why or How',
      'the title does not end in a question mark',
      'the title has a bracket',
      'blank selftext',
      'removed or deleted',
      'the selftext has a line break or a semicolon',
      'unreadable score',
      'duplicate',
    ]);
  });

  test('the 36 real posts that pass the filter, and drops the reposts among all 54', async (context) => {
    const text = readFileSync(referenceFile(context, 'environments/reddit-jokes.csv'), 'utf8');
    const filtered = await load(text);
    expect(await filtered.column('select count(*) from problems')).toEqual([35]);
    expect(await filtered.column("select detail from rejects where reason = 'duplicate'")).toEqual([
      expect.stringContaining('hear a Pterodactyl'),
    ]);
    const plain = await load(text, { columns: { setup: 'title', punchline: 'selftext' } });
    const reposts = await plain.column("select detail from rejects where reason = 'duplicate'");
    // Two more carrots, and one more each of the pterodactyl, Java and Switzerland.
    expect(reposts.length).toBe(5);
  });

  test('jokes with one setup into one group', async () => {
    const project = await load(
      'setup,punchline\nWhat is sticky?,A stick.\nWhat is sticky,My poster of a stick insect\n',
    );
    expect(
      await project.sql('select count(*) as jokes, count(distinct group_id) as groups from problems'),
    ).toEqual([{ jokes: 2, groups: 1 }]);
  });

  test('no file that has neither layout', async () => {
    await expect(load('setup,punch line\nWhy?,So\n')).rejects.toThrow(
      'Unknown column "punchline". Did you mean "punch line"?',
    );
  });
});

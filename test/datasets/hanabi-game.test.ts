import { audit, replay, score } from 'rollmill';
import { expect, test } from 'vitest';
import { parseLines, readLines, referenceFile } from '../support/environment.ts';
import { jsonl, Project } from '../support/project.ts';
import { mockServer } from '../support/server.ts';

const SORTED = [...'RYGWB'].flatMap((colour) => [...'1112233445'].map((rank) => colour + rank));

const gameProject = (
  options: object,
  rollout: object,
  { baseUrl = 'http://127.0.0.1:1/v1', count = 1 } = {},
) =>
  new Project({
    'pipeline.yaml': {
      models: {
        m: { provider: 'openai', model: 'mock', baseUrl },
        bot: { provider: 'scripted', policy: 'convention' },
      },
      stages: {
        deals: { use: 'generate', task: 'hanabi-game', count, options },
        games: { use: 'rollout', from: 'deals', ...rollout },
        scored: { use: 'score', from: 'games' },
        turns: { use: 'turns', from: 'scored' },
      },
      report: 'report.html',
    },
  });

test("rollmill replay gives what DeepMind's engine recorded", async (context) => {
  const path = referenceFile(context, 'hanabi/hanabi-hle-games.jsonl');
  const { code, stdout } = await new Project().cli(['replay', path, '--task', 'hanabi']);
  expect(code).toBe(0);
  expect(parseLines(stdout)).toEqual(
    readLines(path).map(({ legalCount, hints, lives, end, fireworks, boardScore, score }) => ({
      legalCount,
      hints,
      lives,
      end,
      fireworks,
      boardScore,
      score,
    })),
  );
});

test('a bad recording names its row and field, and spoils no other', async () => {
  const good = { env: 'hanabi', players: 2, deck: SORTED.join(' '), moves: [5] };
  const project = new Project({
    'games.jsonl': jsonl([{ ...good, moves: [5, 0] }, good, { ...good, deck: SORTED.with(0, 'B5') }]),
    'games.csv': `Players;Deck;Moves\n2;${good.deck};[5]\n`,
    'code.jsonl': jsonl([{ ...good, env: './task.ts' }]),
  });
  const { code, stdout } = await project.cli(['replay', 'games.jsonl']);
  expect(code).toBe(2);
  expect(parseLines(stdout)).toMatchObject([
    { error: expect.stringMatching(/^games\.jsonl:1: moves\.1: Move 0 is illegal/) },
    { boardScore: 1 },
    { error: expect.stringMatching(/^games\.jsonl:3: deck\.49: This is one B5 too many/) },
  ]);
  expect(parseLines((await project.cli(['replay', 'games.csv', '--task', 'hanabi'])).stdout)).toMatchObject([
    { boardScore: 1 },
  ]);
  expect((await project.cli(['replay', 'games.csv'])).stderr).toContain('--task');
  expect((await project.cli(['replay', 'code.jsonl'])).stderr).toContain('code.jsonl:1: Its "env" is a file');
});

test("a bots' game replays to its score, with every move rated, and is the same without text", async () => {
  const project = gameProject({ players: 3, randomFirstPlayer: true, seeds: [4] }, { model: 'bot' });
  await project.run();
  const GAME =
    "select data, list_transform(episode, lambda s: s.action) as moves, criteria['score'] as share, reward from results";
  const [game] = await project.sql(GAME);
  const [replayed] = await replay([{ ...(game?.data as object), moves: game?.moves }], { task: 'hanabi' });
  expect(replayed?.score).toBeGreaterThan(15);
  expect(game?.share).toBe((replayed?.score as number) / 25);
  expect(
    await project.sql(
      "select sum(reward) as points, count_if(terminated) as ends, bool_and((info ->> 'rollouts')::int > 0) as rated from steps",
    ),
  ).toEqual([{ points: replayed?.score, ends: 1, rated: true }]);
  expect(project.read('report.html')).toMatch(/Hanabi: whole games.*Step 0.*The game now/s);
  expect(project.read('report.html')).not.toContain('Its query failed');
  await project.run({ set: { 'stages.games.text': false } });
  expect(await project.sql(GAME)).toEqual([game]);
});

test('seeds give their deals in order, and any seat may start', async () => {
  const deals = async (options: object, count: number) => {
    const project = new Project({
      'pipeline.yaml': { stages: { deals: { use: 'generate', task: 'hanabi-game', count, options } } },
    });
    await project.run();
    return (await project.column('select data from problems')) as { deck: string[]; firstPlayer: number }[];
  };
  const [one, two] = await deals({ seeds: [1, 2] }, 5);
  expect(await deals({ seeds: [2, 1] }, 2)).toEqual([two, one]);
  expect(one?.deck.toSorted()).toEqual(SORTED.toSorted());
  expect(new Set((await deals({ randomFirstPlayer: true }, 40)).map((deal) => deal.firstPlayer))).toEqual(
    new Set([0, 1, 2, 3]),
  );
});

test.for(['mycroft', 'mycroft_plus', 'watson', 'sherlock'])(
  'in %s style, only Mycroft is shown its own last answer',
  async (style) => {
    const server = await mockServer();
    server.handler = () => JSON.stringify({ reason: `note ${server.calls.length - 1}`, action: 6 });
    await gameProject({ players: 2, style, maxTurns: 5 }, { model: 'm' }, { baseUrl: server.url }).run();
    const notes = server.calls.map(({ prompt }) => prompt.match(/note \d/g)?.join());
    expect(notes).toEqual(
      style.startsWith('mycroft')
        ? [undefined, undefined, 'note 0', 'note 1', 'note 2']
        : Array(5).fill(undefined),
    );
  },
);

test('bad replies are kept and get the floor, and turns earn what the task hanabi gives them', async () => {
  const replies = [
    'I play my red card.',
    '{"action": 99}',
    '{"deduction": {"you": {"card0": "RYGWB12345"}}, "action": 5}',
  ];
  const server = await mockServer();
  server.handler = () => replies[server.calls.length - 1];
  const project = gameProject(
    { players: 2, maxTurns: 6 },
    { model: 'm', partners: 'bot' },
    { baseUrl: server.url },
  );
  const options = { rewardMode: 'raw', deductionWeight: 0.2 };
  await project.run();
  expect((await project.run({ set: { 'stages.scored.options': options } })).calls).toBe(0);
  const own = await project.sql(
    "select reply, invalid, reward, turn_reward, info from steps where model = 'm'",
  );
  expect(own.slice(0, 2)).toMatchObject([
    { reply: replies[0], invalid: 'unreadable_reply', reward: 0, turn_reward: expect.closeTo(-0.8, 12) },
    { reply: replies[1], invalid: 'illegal_action', reward: 0, turn_reward: expect.closeTo(-0.8, 12) },
  ]);
  const offline = own.map(({ reply, info }, index) => ({
    reply,
    user_prompt_training: server.calls[index]?.prompt,
    move_ratings: (info as { ratings: object }).ratings,
    programmatic_deduction: (info as { deduction: object }).deduction,
  }));
  const rewards = (await score('hanabi', offline, { options })).map(({ reward }) =>
    expect.closeTo(reward as number, 12),
  );
  expect(await project.column('select reward from stage.turns')).toEqual(rewards);
  await project.run({ set: { 'stages.scored.weights': { score: 0, move: 0, deduction: 1 } } });
  expect(await project.column('select reward from stage.turns')).toEqual(
    await project.column("select criteria['deduction'] from steps where not partner"),
  );
  expect(await project.column('select truncated from steps')).toEqual([
    false,
    false,
    false,
    false,
    false,
    true,
  ]);
});

test('deals load from a file, where a wrong deck names its row and field', async () => {
  const project = new Project({
    'deals.jsonl': jsonl(
      [SORTED, SORTED.toReversed(), SORTED.slice(1)].map((deck) => ({ players: 2, deck: deck.join(' ') })),
    ),
    'pipeline.yaml': { stages: { deals: { use: 'load', task: 'hanabi-game', path: 'deals.jsonl' } } },
  });
  await project.run();
  expect(await project.column('select count(*) from problems')).toEqual([2]);
  expect(await project.sql('select place, reason, detail from rejects')).toEqual([
    { place: 'deals.jsonl:3', reason: 'unreadable deck', detail: expect.stringContaining('49 cards') },
  ]);
});

test('the audit holds', async () => {
  const findings = await audit('hanabi-game');
  expect(findings.filter(({ verdict }) => verdict !== 'holds')).toEqual([]);
  expect(findings.length).toBe(7);
});

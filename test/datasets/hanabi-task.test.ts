import fc from 'fast-check';
import { audit, score } from 'rollmill';
import { describe, expect, test } from 'vitest';
import { FULL_DECK } from '../../dist/datasets/hanabi/engine/cards.js';
import { Game } from '../../dist/datasets/hanabi/engine/game.js';
import { generatePositions } from '../../dist/datasets/hanabi/generate.js';

import { promptFor, remember, STYLES } from '../../dist/datasets/hanabi/prompt/prompt.js';
import { readAnswer, scoreReply } from '../../dist/datasets/hanabi/reply.js';
import { Random } from '../../dist/schemas/random.js';
import { size } from '../support/environment.ts';
import { Project } from '../support/project.ts';

const TRUTH = { you: { card0: 'R1', card1: 'YGWB12345' }, 'player+1': { card0: 'RYGWB5', card1: 'G234' } };
const ROW = {
  user_prompt_training: 'Your move.',
  response: 'A reference reply.',
  move_ratings: { 0: -0.5, 1: 0.8, 2: 0.2 },
  programmatic_deduction: TRUTH,
};
const answer = (action: unknown, deduction: unknown = TRUTH) => JSON.stringify({ deduction, action });
const scoreAll = (replies: string[], options = {}) =>
  score(
    'hanabi',
    replies.map((reply) => ({ ...ROW, reply })),
    { options, workers: 1 },
  );

/** Follows the prompt's own instructions, from its text alone. */
function deduceFromText(prompt: string) {
  const fresh = 'RYGWB12345';
  const dealt = Number(prompt.match(/dealt (\d) cards/)?.[1]);
  const names = prompt.match(/Play goes: (.*)\./)?.[1].split(', ') ?? [];
  const earlier = JSON.parse(prompt.match(/## Your answer on that turn\n(.*)/)?.[1] ?? '{}').deduction;
  const hands: Record<string, string[]> = Object.fromEntries(
    names.map((name) => [name, earlier ? Object.values(earlier[name]) : Array(dealt).fill(fresh)]),
  );
  for (const [, who, deed] of prompt.matchAll(/^Turn \d+: (\S+) (.*)$/gm)) {
    const [, target, kind, value, touched] = deed.match(/^hinted (\S+) about (\w+) (.), touching (.*)/) ?? [];
    if (target) {
      const others = new RegExp(`(?!${value})${kind === 'rank' ? '\\d' : '[A-Z]'}`, 'g');
      hands[target] = hands[target].map((known, slot) =>
        known.replace(touched.includes(`card${slot}`) ? others : value, ''),
      );
    } else {
      hands[who].splice(Number(deed.match(/card(\d)/)?.[1]), 1);
      if (deed.endsWith('drew a card.')) hands[who].push(fresh);
    }
  }
  const keyed = (hand: string[]) => Object.fromEntries(hand.map((known, slot) => [`card${slot}`, known]));
  return Object.fromEntries(names.map((name) => [name, keyed(hands[name])]));
}

describe('generated problems', () => {
  test.each(STYLES)('the true deduction follows from the text of a %s prompt', (style) => {
    for (const players of [2, 3, 4, 5]) {
      for (let level = 1; level <= 7; level += size(3, 1)) {
        const options = { players, style, positionsPerGame: size(2, 20) };
        for (const data of generatePositions(new Random(style, players, level), level, options)) {
          expect(deduceFromText(data.prompt)).toEqual(data.deduction);
          expect(data.prompt.match(/^\d+: /gm)).toHaveLength(Object.keys(data.ratings).length);
          expect(scoreReply(data, data.response, 'clip').criteria).toEqual({ move: 1, deduction: 1 });
          if (style.startsWith('mycroft')) expect(data.prompt).not.toMatch(/\((?:told|possible) /);
        }
      }
    }
  });

  test('a higher level leaves more to track', () => {
    const lazy = [1, 4, 7].map((level) => {
      const options = { players: 4, style: 'mycroft_plus', positionsPerGame: 1 } as const;
      const problems = [0, 1, 2, 3, 4, 5].flatMap((seed) =>
        generatePositions(new Random(seed), level, options),
      );
      return JSON.stringify(problems.map((data) => data.deduction)).split('RYGWB12345').length;
    });
    expect(lazy[0]).toBeGreaterThan(lazy[1]);
    expect(lazy[1]).toBeGreaterThan(lazy[2]);
  });

  test("Mycroft's memory holds what the player said, within bounds", () => {
    const game = new Game(2).deal(FULL_DECK);
    const memory = remember(game.view, {
      deduction: { you: 'wrong' },
      reason: 'x'.repeat(10_000),
      action: 5,
    });
    game.move(10);
    game.move(10);
    const prompt = promptFor(game.view, 'mycroft', memory);
    expect(prompt).toContain('\n{"deduction":{"you":"wrong"},"action":5}\n');
    expect(prompt).toContain(
      'Turn 2: player+1 hinted you about colour R, touching card0, card1, card2, card3, card4.',
    );
  });

  test("a game's positions share a group, and both bots can play them", async () => {
    const policies = ['literal', 'convention'];
    const project = new Project({
      'pipeline.yaml': {
        models: Object.fromEntries(policies.map((policy) => [policy, { provider: 'scripted', policy }])),
        stages: {
          made: { use: 'generate', task: 'hanabi', count: 9 },
          replies: { use: 'rollout', from: 'made', model: policies },
          scored: { use: 'score', from: 'replies' },
        },
      },
    });
    await project.run();
    expect(await project.column("select criteria['deduction'] from results")).toEqual(Array(18).fill(1));
    expect(await project.column('select count(distinct group_id) < 6 from results')).toEqual([true]);
  });

  test('the audit holds', async () => {
    const findings = await audit('hanabi', { count: size(2, 50) });
    expect(findings.filter(({ verdict }) => verdict !== 'holds')).toEqual([]);
    expect(findings.map(({ player }) => player)).toEqual(
      expect.arrayContaining([
        'expert',
        'nothing known',
        'repeat the last block',
        'fixed action',
        'extra keys',
      ]),
    );
  });
});

describe('scoring', () => {
  test.each([
    ['clip', [0, 0.8, 0, 0]],
    ['raw', [-0.5, 0.8, -1, -1]],
    ['normalize', [0.25, 0.9, 0, 0]],
  ])('%s: a bad move, a good one, an illegal one and garbage', async (rewardMode, moves) => {
    const scored = await scoreAll([answer(0), answer(1), answer(3), 'I pass.'], {
      rewardMode,
      deductionWeight: 0.25,
    });
    const deductions = [1, 1, 1, 0];
    expect(scored.map((row) => row.criteria)).toEqual(
      moves.map((move, index) => ({ move, deduction: deductions[index] })),
    );
    for (const [index, { reward }] of scored.entries())
      expect(reward).toBeCloseTo(0.75 * moves[index] + 0.25 * deductions[index]);
    expect(scored.map((row) => row.error_type)).toEqual([
      'weak_move',
      null,
      'illegal_action',
      'unreadable_reply',
    ]);
  });

  const truth = { ratings: ROW.move_ratings, deduction: TRUTH };

  test.each([
    ['whitespace', { you: { card0: ' R 1\n', 'card 1': 'YGWB 12345' }, 'Player + 1': TRUTH['player+1'] }, 1],
    ['hands as lists', { you: ['R1', 'YGWB12345'], 'player+1': ['RYGWB5', 'G234'] }, 1],
    ['a missing player', { you: TRUTH.you }, 0.5],
    ['a missing card', { ...TRUTH, you: { card1: 'YGWB12345' } }, 0.75],
    ['extra keys', { you: { ...TRUTH.you, card2: 'R1' }, 'player+2': TRUTH['player+1'] }, 0.5],
    ['several guesses', { you: { card0: 'R2', 'card0 ': 'R1', card1: ['YGWB12345'] } }, 0],
    ['no object', 'R1', 0],
  ])('deduction with %s', (_, given, accuracy) => {
    expect(scoreReply(truth, answer(1, given), 'clip').criteria).toEqual({ move: 0.8, deduction: accuracy });
  });

  test.each([
    [`Here it is:\n\`\`\`json\n${answer(1)}\n\`\`\`\nGood luck {`, '1', null],
    [`It could be {R1, "R2} or { so.\n${answer(1)}`, '1', null],
    [`\\boxed{${answer('1')}}`, '1', null],
    [`${answer(0)} No, better: ${answer(1)} {"note": 1}`, '1', null],
    [JSON.stringify({ reason: 'a } and a " mark', deduction: TRUTH, action: 1 }), '1', null],
    [`${answer(1)} No: {"action": 2,}`, null, 'unreadable_reply'],
    ['{"move_ratings": [{"action": 1, "rating": 1}, {"act', null, 'unreadable_reply'],
    [JSON.stringify({ deduction: TRUTH }), null, 'no_action'],
    [answer([1, 2]), null, 'illegal_action'],
    [answer(1.5), null, 'illegal_action'],
    [answer('constructor'), null, 'illegal_action'],
    [answer(-1), '-1', 'illegal_action'],
  ])('reading %s', (reply, extracted, errorType) => {
    expect(scoreReply(truth, reply, 'clip')).toMatchObject({ extracted, errorType });
  });

  test('any reply gets a score within bounds, and prose before an answer hides nothing', () => {
    const prose = fc.string({ unit: fc.constantFrom(...'{}[]":,\\ \na1', '"action"', '"deduction"') });
    const property = fc.property(prose, fc.jsonValue(), fc.jsonValue(), (text, action, deduction) => {
      for (const reply of [text, answer(action, deduction)]) {
        const { criteria } = scoreReply(truth, reply, 'raw');
        expect([-1, -0.5, 0.8, 0.2]).toContain(criteria.move);
        expect(criteria.deduction).toBe(0);
      }
      expect(readAnswer(`${text}\n${answer(1)}`)).toEqual({ deduction: TRUTH, action: 1 });
    });
    fc.assert(property, { seed: 3, numRuns: size(1000, 50_000) });
    for (const unit of ['{', '{"', '{"a":', '"\\', '{"a":1}', '{ '])
      expect(readAnswer(unit.repeat(500_000) + '}'.repeat(1000))).toBeUndefined();
  });
});

describe('source rows', () => {
  test('columns may be objects, lists or JSON text', async () => {
    const list = [1, 0, 2].map((action) => ({ action, rating: ROW.move_ratings[action as 0] }));
    const rows = [
      { move_ratings: JSON.stringify(ROW.move_ratings), programmatic_deduction: JSON.stringify(TRUTH) },
      { move_ratings: list, response: { action: 1 } },
      { move_ratings: JSON.stringify(list), response: null },
      { move_ratings: [-0.5, 0.8, 0.2] },
    ].map((change) => ({ ...ROW, ...change, reply: answer(1) }));
    expect((await score('hanabi', rows)).map((row) => row.reward ?? row.error)).toEqual(Array(4).fill(0.9));
  });

  test.each([
    [{ move_ratings: { 0: 1.5 } }, /move_ratings\.0: Must be at most 1/],
    [{ move_ratings: '{"0": 1, "1": -2}' }, /move_ratings\.1: Must be at least -1/],
    [{ move_ratings: { best: 1 } }, /move_ratings\.best: An action is the number/],
    [{ move_ratings: [{ action: 0 }] }, /move_ratings\.0: Missing/],
    [{ move_ratings: [0, 0].map((action) => ({ action, rating: 1 })) }, /move_ratings.*rated twice/],
    [{ move_ratings: {} }, /move_ratings.*at least one move/],
    [{ programmatic_deduction: 'all red' }, /programmatic_deduction.*Expected a map/],
    [{ programmatic_deduction: '[1]' }, /programmatic_deduction.*Expected a map/],
    [{ programmatic_deduction: { you: { card0: 1 } } }, /programmatic_deduction\.you\.card0: Expected text/],
    [{ programmatic_deduction: {} }, /programmatic_deduction.*at least one card/],
  ])('a bad row names itself and the field: %j', async (change, message) => {
    const [good, bad] = await score(
      'hanabi',
      [{}, change].map((cells) => ({ ...ROW, ...cells, reply: answer(1) })),
      { workers: 1 },
    );
    expect(good.reward).toBe(0.9);
    expect(bad.reward).toBeNull();
    expect(bad.error).toMatch(/^row 2: /);
    expect(bad.error).toMatch(message);
  });
});

test.each([
  ['Draft: {"deduction":{},"action":0}\nFinal: {"action":1,"deduction":{"you":', null],
  ['{"deduction":{},"move_ratings":[{"action":1,"score":0.2},{"action":0,"score":0.1},{"act', null],

  ['{"deduction":{"you":\nLet me start again.\n{"deduction":{},"action":1}', '1'],
])('%j chooses the action %j', async (reply, extracted) => {
  const row = { user_prompt_training: 'Go.', move_ratings: [1, 0], programmatic_deduction: TRUTH, reply };
  expect(await score('hanabi', [row])).toMatchObject([{ extracted }]);
});

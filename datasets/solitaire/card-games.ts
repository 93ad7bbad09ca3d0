import { plural } from '../../schemas/text.ts';
import { type AddStep, alternating, type Game, range } from './working.ts';

const deck = (ranks: number, suits: number): string =>
  `A shuffled deck has ${plural(suits, 'suit')}, with cards numbered 1 to ${ranks} in each.`;
const coloured = (red: number, black: number): string =>
  `A shuffled deck has ${red} red cards and ${black} black cards.`;

function hands(step: AddStep, cards: number, hand: number): string {
  return step(`The hands of ${hand} cards`, `C(${cards}, ${hand})`);
}

const oneCard: Game = (int, step) => {
  const [ranks, suits] = [int(3, 30), int(1, 6)];
  const number = int(1, ranks - 1);
  const [condition, wins] = [
    [`${number}`, 1],
    [`above ${number}`, ranks - number],
    [`at most ${number}`, number],
    ['odd', Math.ceil(ranks / 2)],
  ][int(0, 3)] as [string, number];
  step(`In each suit of ${ranks} cards, the winning share`, `${wins} / ${ranks}`);
  return `${deck(ranks, suits)} Draw one card. You win if its number is ${condition}.`;
};

const allRed: Game = (int, step) => {
  const drawn = int(2, 4);
  const [red, black] = [int(drawn, 60), int(1, 60)];
  const draws = range(0, drawn - 1).map((gone) =>
    step(`With ${gone} red gone, the chance of a red card`, `${red - gone} / ${red + black - gone}`),
  );
  step('The chance that all are red', draws.join(' * '));
  return `${coloured(red, black)} Deal ${drawn} cards. You win if all of them are red.`;
};

const exactlyRed: Game = (int, step) => {
  const hand = int(3, 8);
  const [red, black, wanted] = [int(hand, 40), int(hand, 40), int(1, hand - 1)];
  const reds = step(`The ways to choose ${wanted} red`, `C(${red}, ${wanted})`);
  const blacks = step(`The ways to choose ${hand - wanted} black`, `C(${black}, ${hand - wanted})`);
  step('The chance of winning', `${reds} * ${blacks} / ${hands(step, red + black, hand)}`);
  return `${coloured(red, black)} Deal ${hand} cards. You win if the number of red cards among them is exactly ${wanted}.`;
};

const atLeastRed: Game = (int, step) => {
  const hand = int(5, 9);
  const [red, black, wanted] = [int(hand, 40), int(hand, 40), int(Math.max(2, hand - 4), hand - 2)];
  const ways = range(wanted, hand).map((count) =>
    step(`The hands with ${count} red`, `C(${red}, ${count}) * C(${black}, ${hand - count})`),
  );
  step('The chance of winning', `(${ways.join(' + ')}) / ${hands(step, red + black, hand)}`);
  return `${coloured(red, black)} Deal ${hand} cards. You win if at least ${wanted} of them are red.`;
};

const anyPair: Game = (int, step) => {
  const hand = int(3, 7);
  const [ranks, suits] = [int(hand + 2, 30), int(2, 8)];
  const numbers = step(`The ways to choose ${hand} different numbers`, `C(${ranks}, ${hand})`);
  const losing = step(
    'The hands with no pair, with any suit for each number',
    `${numbers} * ${suits}^${hand}`,
  );
  step('The chance of winning', `1 - ${losing} / ${hands(step, ranks * suits, hand)}`);
  return `${deck(ranks, suits)} Deal ${hand} cards. You win if at least two of them have the same number.`;
};

const exactPairs: Game = (int, step) => {
  const [pairs, singles] = [int(1, 3), int(1, 5)];
  const hand = 2 * pairs + singles;
  const [ranks, suits] = [int(pairs + singles + 1, 25), int(3, 8)];
  const paired = step('The ways to choose the numbers that come twice', `C(${ranks}, ${pairs})`);
  const pairSuits = step('The ways to choose their suits', `C(${suits}, 2)^${pairs}`);
  const single = step('The ways to choose the numbers that come once', `C(${ranks - pairs}, ${singles})`);
  const singleSuits = step('The ways to choose their suits', `${suits}^${singles}`);
  const all = hands(step, ranks * suits, hand);
  step('The chance of winning', `${paired} * ${pairSuits} * ${single} * ${singleSuits} / ${all}`);
  return `${deck(ranks, suits)} Deal ${hand} cards. You win if they hold exactly ${plural(pairs, 'pair')} of equal numbers, and no number three times or more.`;
};

const redsApart: Game = (int, step) => {
  const [red, black] = [int(4, 45), int(8, 60)];
  const dealt = int(5, 8);
  const rows = range(0, Math.min(red, Math.ceil(dealt / 2))).map((count) =>
    step(
      `The rows with ${count} red, each in its own gap among the black`,
      `C(${dealt - count + 1}, ${count}) * P(${red}, ${count}) * P(${black}, ${dealt - count})`,
    ),
  );
  const all = step(`The rows of ${dealt} cards`, `P(${red + black}, ${dealt})`);
  step('The chance of winning', `(${rows.join(' + ')}) / ${all}`);
  return `${coloured(red, black)} Deal ${dealt} cards in a row. You win if no two red cards lie side by side.`;
};

const everySuit: Game = (int, step) => {
  const [ranks, suits] = [int(6, 50), int(5, 8)];
  const hand = int(suits + 1, suits + 18);
  const terms = range(0, suits - 1).map((missing) =>
    step(
      `The hands that lack ${plural(missing, 'chosen suit')}, over all such choices`,
      `C(${suits}, ${missing}) * C(${ranks * (suits - missing)}, ${hand})`,
    ),
  );
  const winning = step('By inclusion and exclusion, the hands with every suit', alternating(terms));
  step('The chance of winning', `${winning} / ${terms[0]}`);
  return `${deck(ranks, suits)} Deal ${hand} cards. You win if every suit is among them.`;
};

/** For each count of matches from 0, the ways to fix that many among some of the numbers. */
type Matches = (string | undefined)[];

function joinMatches(step: AddStep, first: Matches, second: Matches, numbers: number): Matches {
  const product = (...factors: Matches): string => factors.filter(Boolean).join(' * ');
  return range(0, first.length + second.length - 2).map((total) => {
    const splits = range(Math.max(0, total - second.length + 1), Math.min(total, first.length - 1));
    const terms =
      first === second
        ? splits
            .filter((count) => 2 * count <= total)
            .map((count) => product(2 * count < total ? '2' : undefined, first[count], first[total - count]))
        : splits.map((count) => product(first[count], second[total - count]));
    return total === 0
      ? undefined
      : step(`${plural(total, 'match', 'matches')}, ${numbers} numbers`, terms.join(' + '));
  });
}

const counter: Game = (int, step) => {
  const isClassic = int(1, 50) === 1;
  const cycle = int(isClassic ? 1 : 2, 4);
  const [ranks, suits] = isClassic ? [13, 4] : [int(cycle + 2, 24), int(2, Math.floor(10 / cycle))];
  const dealt = isClassic ? 52 : int(Math.min(cycle * suits, ranks * suits), ranks * suits);
  const known = new Map<string, Matches>();
  /** Numbers that are called equally often have the same counts, which are worked out once. */
  function matchesOf(calls: number[]): Matches {
    const [only = 0] = calls;
    const half = calls.length >> 1;
    const make = (): Matches =>
      half > 0
        ? joinMatches(step, matchesOf(calls.slice(0, half)), matchesOf(calls.slice(half)), calls.length)
        : range(0, Math.min(suits, only)).map((count) =>
            count === 0
              ? undefined
              : step(
                  `The ways to fix ${plural(count, 'match', 'matches')} among ${plural(only, 'call')} of one number`,
                  `C(${suits}, ${count}) * P(${only}, ${count})`,
                ),
          );
    if (!known.has(String(calls))) known.set(String(calls), make());
    return known.get(String(calls)) as Matches;
  }
  const matches = matchesOf(range(1, cycle).map((number) => Math.floor((dealt - number) / cycle) + 1));
  const terms = matches.map((ways, count) => (ways ? `${ways} / P(${ranks * suits}, ${count})` : '1'));
  step('By inclusion and exclusion, the chance of no match', alternating(terms));
  const cards = dealt === ranks * suits ? 'all the cards' : `${dealt} cards`;
  return `${deck(ranks, suits)} Deal ${cards} one at a time. As you deal, call out ${range(1, cycle).join(', ')} over and over, one number a card. You win if no card has the number that you call for it.`;
};

/** By level. */
export const CARD_GAMES: Game[][] = [
  [oneCard],
  [allRed],
  [exactlyRed],
  [atLeastRed, anyPair],
  [exactPairs, redsApart],
  [everySuit],
  [counter],
];

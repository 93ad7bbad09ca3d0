import { plural } from '../../schemas/text.ts';
import { alternating, type Game, range } from './working.ts';

const die = (sides: number): string => `A fair die has faces numbered 1 to ${sides}.`;
const twoDice = (first: number, second: number): string =>
  `One fair die has faces numbered 1 to ${first}, and another 1 to ${second}.`;

const oneRoll: Game = (int, step) => {
  const sides = int(4, 60);
  const low = int(1, sides - 1);
  const high = int(low, sides - Number(low === 1));
  step('The winning faces over all faces', `${high - low + 1} / ${sides}`);
  return `${die(sides)} Roll it once. You win if it shows ${low === high ? low : `at least ${low} and at most ${high}`}.`;
};

const anyHigh: Game = (int, step) => {
  const [sides, rolls] = [int(4, 50), int(2, 6)];
  const least = int(Math.ceil(sides / 3) + 1, sides);
  const misses = step(`The chance that one roll is below ${least}`, `${least - 1} / ${sides}`);
  step('The chance that not all are', `1 - ${misses}^${rolls}`);
  return `${die(sides)} Roll it ${rolls} times. You win if any roll is at least ${least}.`;
};

const exactlyHigh: Game = (int, step) => {
  const [sides, rolls] = [int(4, 20), int(3, 8)];
  const [least, wanted] = [int(2, sides), int(1, rolls - 1)];
  const hits = step(`The chance that one roll is at least ${least}`, `${sides - least + 1} / ${sides}`);
  const places = step('The ways to choose which rolls are', `C(${rolls}, ${wanted})`);
  const each = step('The chance of each way', `${hits}^${wanted} * (1 - ${hits})^${rolls - wanted}`);
  step('The chance of winning', `${places} * ${each}`);
  return `${die(sides)} Roll it ${rolls} times. You win if the number of rolls that show at least ${least} is exactly ${wanted}.`;
};

const atLeastHigh: Game = (int, step) => {
  const [sides, rolls] = [int(4, 20), int(5, 10)];
  const [least, wanted] = [int(Math.ceil(sides / 3) + 1, sides), int(2, 4)];
  const hits = step(`The chance that one roll is at least ${least}`, `${sides - least + 1} / ${sides}`);
  const fewer = range(0, wanted - 1).map((count) =>
    step(
      `The chance of exactly ${count} such`,
      `C(${rolls}, ${count}) * ${hits}^${count} * (1 - ${hits})^${rolls - count}`,
    ),
  );
  step('The chance of winning', `1 - ${fewer.join(' - ')}`);
  return `${die(sides)} Roll it ${rolls} times. You win if ${wanted} or more of the rolls show at least ${least}.`;
};

const secondHighest: Game = (int, step) => {
  const [sides, rolls] = [int(6, 40), int(3, 8)];
  const wanted = int(Math.ceil(sides / 3), sides - 1);
  const [upTo, below] = [wanted, wanted - 1].map((most) => {
    const none = step(`The results with no roll above ${most}`, `${most}^${rolls}`);
    const one = step(
      `The results with one roll above ${most}`,
      `${rolls} * ${sides - most} * ${most}^${rolls - 1}`,
    );
    return step(`The results whose second is at most ${most}`, `${none} + ${one}`);
  });
  step('The chance of winning', `(${upTo} - ${below}) / ${sides}^${rolls}`);
  return `${die(sides)} Roll it ${rolls} times, and sort the rolls from high to low. You win if the second of them is ${wanted}.`;
};

const lowTotal: Game = (int, step) => {
  const [sides, rolls] = [int(4, 30), int(6, 12)];
  const most = int(
    Math.max(rolls + 3 * sides, Math.round(0.35 * rolls * (sides + 1))),
    Math.round(0.65 * rolls * (sides + 1)) + sides,
  );
  const terms = range(0, Math.floor((most - rolls) / sides)).map((over) =>
    step(
      `If faces had no upper end, the results with ${plural(over, 'chosen roll')} above ${sides}, over all such choices`,
      `C(${rolls}, ${over}) * C(${most - over * sides}, ${rolls})`,
    ),
  );
  const winning = step('By inclusion and exclusion, the winning results', alternating(terms));
  step('The chance of winning', `${winning} / ${sides}^${rolls}`);
  return `${die(sides)} Roll it ${rolls} times. You win if the total is at most ${most}.`;
};

const collect: Game = (int, step) => {
  const wanted = int(4, 8);
  const sides = int(wanted, 24);
  const rolls = int(sides, sides + 20);
  const terms = range(0, wanted).map((missing) =>
    step(
      `The results that lack ${plural(missing, 'chosen number')}, over all such choices`,
      `C(${wanted}, ${missing}) * ${sides - missing}^${rolls}`,
    ),
  );
  const winning = step('By inclusion and exclusion, the winning results', alternating(terms));
  step('The chance of winning', `${winning} / ${terms[0]}`);
  return `${die(sides)} Roll it ${rolls} times. You win if each number from 1 to ${wanted} comes up at least once.`;
};

const point: Game = (int, step) => {
  const [first, second] = [int(6, 10), int(7, 12)];
  const totals = range(2, first + second);
  const take = (): number => totals.splice(int(0, totals.length - 1), 1)[0] as number;
  const [out, winner, loser] = [take(), take(), take()];
  const ways = (total: number): number => Math.min(total - 1, first, second, first + second + 1 - total);
  const all = first * second;
  const atOnce = step(
    `The chance of ${out} or ${winner} at once`,
    `(${ways(out)} + ${ways(winner)}) / ${all}`,
  );
  const later = totals.map((total) =>
    step(
      `The chance of the point ${total}, and of it again before ${out}`,
      `${ways(total)} / ${all} * ${ways(total)} / (${ways(total)} + ${ways(out)})`,
    ),
  );
  step('The chance of winning', [atOnce, ...later].join(' + '));
  return `${twoDice(first, second)} Roll both and add them. On the first roll, a total of ${out} or ${winner} wins, and ${loser} loses. Any other total becomes your point, and you roll on until you win by rolling the point again, or lose by rolling ${out}.`;
};

/** By level. */
export const DICE_GAMES: Game[][] = [
  [oneRoll],
  [anyHigh],
  [exactlyHigh],
  [atLeastHigh],
  [secondHighest],
  [lowTotal, collect],
  [point],
];

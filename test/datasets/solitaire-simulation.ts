// Plays solitaire's games from the words of their rules, and shares nothing with the task.

let seed = 7;
/** From 1 to `sides`. */
function roll(sides: number) {
  seed = (seed * 48_271) % 2_147_483_647;
  return 1 + Math.floor((seed / 2_147_483_647) * sides);
}

type Card = { number: number; suit: number };
type Rule<Item> = [RegExp, (items: Item[], ...numbers: number[]) => boolean];

const count = <Item>(items: Item[], holds: (item: Item) => boolean) => items.filter(holds).length;
const isRed = ({ suit }: Card) => suit === 0;
const copies = (hand: Card[]) => hand.map(({ number }) => count(hand, (card) => card.number === number));

const CARD_RULES: Rule<Card>[] = [
  [/number is (\d+)/, ([card], n) => card.number === n],
  [/number is above (\d+)/, ([card], n) => card.number > n],
  [/number is at most (\d+)/, ([card], n) => card.number <= n],
  [/number is odd/, ([card]) => card.number % 2 === 1],
  [/all of them are red/, (hand) => hand.every(isRed)],
  [/red cards among them is exactly (\d+)/, (hand, n) => count(hand, isRed) === n],
  [/at least (\d+) of them are red/, (hand, n) => count(hand, isRed) >= n],
  [/two of them have the same/, (hand) => copies(hand).some((n) => n > 1)],
  [
    /exactly (\d+) pair/,
    (hand, n) => copies(hand).every((k) => k < 3) && count(copies(hand), (k) => k === 2) === 2 * n,
  ],
  [/no two red/, (hand) => !hand.some((card, at) => at > 0 && isRed(card) && isRed(hand[at - 1]))],
  [/(\d+) suits.*every suit/, (hand, n) => new Set(hand.map(({ suit }) => suit)).size === n],
  [/(\d+) over and over/, (hand, n) => hand.every(({ number }, at) => number !== (at % n) + 1)],
];

const DICE_RULES: Rule<number>[] = [
  [/it shows (\d+)/, ([face], n) => face === n],
  [/it shows at least (\d+) and at most (\d+)/, ([face], low, high) => face >= low && face <= high],
  [/any roll is at least (\d+)/, (faces, n) => Math.max(...faces) >= n],
  [/show at least (\d+) is exactly (\d+)/, (faces, least, n) => count(faces, (face) => face >= least) === n],
  [
    /(\d+) or more of the rolls show at least (\d+)/,
    (faces, n, least) => count(faces, (face) => face >= least) >= n,
  ],
  [/second of them is (\d+)/, (faces, n) => faces.toSorted((a, b) => b - a)[1] === n],
  [/total is at most (\d+)/, (faces, n) => faces.reduce((a, b) => a + b) <= n],
  [/each number from 1 to (\d+)/, (faces, n) => new Set(faces.filter((face) => face <= n)).size === n],
];

function ruleOf<Item>(rules: Rule<Item>[], question: string) {
  const [pattern, wins] = rules.find(([each]) => each.test(question)) as Rule<Item>;
  const numbers = (pattern.exec(question) as string[]).slice(1).map(Number);
  return (items: Item[]) => wins(items, ...numbers);
}

function gameOf(question: string): () => boolean {
  const numbers = (question.match(/\d+/g) as string[]).map(Number);
  if (question.includes('your point')) {
    const [, first, , second, natural, other, craps, out] = numbers;
    return () => {
      const point = roll(first) + roll(second);
      if ([natural, other, craps].includes(point)) return point !== craps;
      for (;;) {
        const total = roll(first) + roll(second);
        if (total === point || total === out) return total === point;
      }
    };
  }
  if (question.includes('fair die')) {
    const wins = ruleOf(DICE_RULES, question);
    const rolls = Array(Number(/(\d+) times/.exec(question)?.[1] ?? 1)).fill(numbers[1]);
    return () => wins(rolls.map(roll));
  }
  const suits = question.includes('black') ? numbers.slice(0, 2) : Array(numbers[0]).fill(numbers[2]);
  const deck = suits.flatMap((length, suit) => Array.from({ length }, (_, at) => ({ number: at + 1, suit })));
  const dealt = question.includes('all the cards')
    ? deck.length
    : Number(/Deal (\d+)/.exec(question)?.[1] ?? 1);
  const wins = ruleOf(CARD_RULES, question);
  return () => {
    for (let at = 0; at < dealt; at++) {
      const other = at + roll(deck.length - at) - 1;
      [deck[at], deck[other]] = [deck[other], deck[at]];
    }
    return wins(deck.slice(0, dealt));
  };
}

/** The share of games won. */
export function simulate(question: string, plays: number) {
  const play = gameOf(question);
  let wins = 0;
  for (let left = plays; left > 0; left--) wins += Number(play());
  return wins / plays;
}

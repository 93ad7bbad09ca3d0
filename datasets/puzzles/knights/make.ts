import { Random } from '../../../schemas/random.ts';
import { upTo } from '../words.ts';
import { type Claim, CONNECTIVES, type Island, isSingle, type Saying, Tables } from './claims.ts';
import { Reasoner } from './work-out.ts';

interface Level {
  people: number;
  /** The most people that one statement names. */
  named: number;
  /** The fewest suppositions that it takes. With 0, it takes none. */
  trials: number;
}

const LEVELS: Level[] = [
  { people: 3, named: 3, trials: 0 },
  { people: 3, named: 3, trials: 1 },
  { people: 4, named: 3, trials: 1 },
  { people: 5, named: 3, trials: 1 },
  { people: 6, named: 3, trials: 1 },
  { people: 8, named: 3, trials: 2 },
  { people: 10, named: 4, trials: 2 },
];

/** No two share an initial, so a reply may use those. */
const NAMES =
  'Ava Ben Cleo Dev Elsa Finn Gita Hugo Jade Kofi Lena Milo Nora Omar Pia Ravi Sara Theo Uma Vera Yuki Zoe'.split(
    ' ',
  );

/** With more people than this, two draws are next to never one puzzle under other names. */
const RENAMED_UP_TO = 5;

function claimAbout(random: Random, people: number[]): Claim {
  if (people.length === 1) return { person: people[0] as number, isKnight: random.chance(0.5) };
  const cut = random.int(1, people.length - 1);
  return {
    connective: random.pick(CONNECTIVES),
    parts: [claimAbout(random, people.slice(0, cut)), claimAbout(random, people.slice(cut))],
  };
}

function renamed(claim: Claim, order: number[]): Claim {
  if ('person' in claim) return { ...claim, person: order[claim.person] as number };
  return 'not' in claim
    ? { not: renamed(claim.not, order) }
    : { ...claim, parts: claim.parts.map((part) => renamed(part, order)) };
}

const orders = (items: number[]): number[][] =>
  items.length <= 1
    ? [items]
    : items.flatMap((first) =>
        orders(items.filter((item) => item !== first)).map((rest) => [first, ...rest]),
      );
const ORDERS = upTo(RENAMED_UP_TO + 1).map((people) => orders(upTo(people)));

/** What each person's claim means, under the order of people that comes first in the alphabet. */
function meaningOf(sayings: Saying[]): string {
  const tables = Tables.of(sayings.length);
  const meanings = (ORDERS[sayings.length] as number[][]).map((order) => {
    const truths: bigint[] = [];
    for (const { speaker, claim } of sayings)
      truths[order[speaker] as number] = tables.truth(renamed(claim, order));
    return truths.join();
  });
  return meanings.sort()[0] as string;
}

/** Every claim that names these people in this order. */
function claimsAbout(people: number[]): Claim[] {
  if (people.length === 1)
    return [true, false].map((isKnight) => ({ person: people[0] as number, isKnight }));
  return upTo(people.length - 1).flatMap((cut) =>
    claimsAbout(people.slice(0, cut + 1)).flatMap((first) =>
      claimsAbout(people.slice(cut + 1)).flatMap((second) =>
        CONNECTIVES.map((connective) => ({ connective, parts: [first, second] })),
      ),
    ),
  );
}

const wordings: Map<string, Claim[]>[] = [];

/** For each meaning, the claims about up to three people that have it. */
function wordingsFor(people: number): Map<string, Claim[]> {
  if (wordings[people]) return wordings[people];
  const lists = [1, 2, 3].flatMap((count) =>
    (ORDERS[people] as number[][]).map((order) => order.slice(0, count).join()),
  );
  const found = new Map<string, Claim[]>();
  for (const claim of [...new Set(lists)].flatMap((list) => claimsAbout(list.split(',').map(Number)))) {
    const meaning = String(Tables.of(people).truth(claim));
    found.set(meaning, [...(found.get(meaning) ?? []), claim]);
  }
  wordings[people] = found;
  return found;
}

/** Wording, order and names come from the meaning alone, so two small puzzles that differ only in those are one. */
function inOneForm(sayings: Saying[]): Island {
  const people = sayings.length;
  const meaning = meaningOf(sayings);
  const random = new Random(meaning);
  const order = random.shuffle(upTo(people));
  const reworded = meaning.split(',').map((truth, speaker) => ({
    speaker: order[speaker] as number,
    claim: renamed(random.pick(wordingsFor(people).get(truth) as Claim[]), order),
  }));
  return {
    names: random.shuffle(NAMES).slice(0, people),
    sayings: reworded.sort((a, b) => a.speaker - b.speaker),
  };
}

export function makeIsland(random: Random, difficulty: number, chosen: number | undefined): Island {
  const level = LEVELS[difficulty - 1] as Level;
  const people = chosen ?? level.people;
  const isSmall = people <= RENAMED_UP_TO;
  const [named, trials] = isSmall
    ? [Math.min(3, people), Math.min(1, level.trials)]
    : [level.named, level.trials];
  const tables = Tables.of(people);
  const everyone = upTo(people);
  const namedBy = (): number[] => random.shuffle(everyone).slice(0, random.pick([1, 2, 2, named]));
  for (;;) {
    const sayings = everyone.map((speaker) => ({ speaker, claim: claimAbout(random, namedBy()) }));
    const worlds = tables.solutions(sayings);
    if (!isSingle(worlds) || sayings.some((saying) => tables.fitting(saying) === tables.all)) continue;
    const island = { names: random.shuffle(NAMES).slice(0, people), sayings };
    const techniques = new Reasoner(island).workOut(tables.rolesIn(worlds)).map(({ technique }) => technique);
    const taken = techniques.filter((technique) => technique === 'trial').length;
    if (techniques.includes('search') || (trials === 0 ? taken > 0 : taken < trials)) continue;
    return isSmall ? inOneForm(sayings) : island;
  }
}

import { upTo } from '../words.ts';

export const CONNECTIVES = ['and', 'or', 'if', 'iff'] as const;
export type Connective = (typeof CONNECTIVES)[number];

/** People count from 0. */
export type Claim =
  { person: number; isKnight: boolean } | { connective: Connective; parts: Claim[] } | { not: Claim };

export interface Saying {
  speaker: number;
  claim: Claim;
}

export interface Island {
  names: string[];
  sayings: Saying[];
}

export const MAX_PEOPLE = 14;

export const roleOf = (isKnight: boolean): string => (isKnight ? 'knight' : 'knave');

/** A claim in its speaker's words. Brackets stand around each compound part, so it has one reading. */
export function worded(claim: Claim, names: string[], speaker: number, isPart = false): string {
  if ('person' in claim)
    return `${claim.person === speaker ? 'I am' : `${names[claim.person]} is`} a ${roleOf(claim.isKnight)}`;
  const parts = ('not' in claim ? [claim.not] : claim.parts).map((part) =>
    worded(part, names, speaker, true),
  );
  const text =
    'not' in claim
      ? `it is not the case that ${parts[0]}`
      : claim.connective === 'if'
        ? `if ${parts[0]} then ${parts[1]}`
        : parts.join(claim.connective === 'iff' ? ' if and only if ' : ` ${claim.connective} `);
  return isPart ? `(${text})` : text;
}

export const quoted = ({ speaker, claim }: Saying, names: string[]): string =>
  `"${worded(claim, names, speaker).replace(/^i(?=f |t is)/, 'I')}"`;

export const islandText = ({ names, sayings }: Island): string =>
  sayings.map((saying) => `${names[saying.speaker]} says ${quoted(saying, names)}.`).join('\n');

export const peopleIn = (claim: Claim): number[] =>
  'person' in claim ? [claim.person] : 'not' in claim ? peopleIn(claim.not) : claim.parts.flatMap(peopleIn);

/** A set of ways to give everyone a role: bit w is the way in which person p is a knight if w has bit p. */
export type Worlds = bigint;

/** The truth tables for some number of people. */
export class Tables {
  private static readonly made: Tables[] = [];
  readonly all: Worlds;
  private readonly knights: Worlds[];
  private readonly knaves: Worlds[];

  private constructor(people: number) {
    this.all = (1n << BigInt(2 ** people)) - 1n;
    this.knights = upTo(people).map((person) =>
      BigInt(`0b${('1'.repeat(2 ** person) + '0'.repeat(2 ** person)).repeat(2 ** (people - person - 1))}`),
    );
    this.knaves = this.knights.map((worlds) => worlds ^ this.all);
  }

  static of(people: number): Tables {
    Tables.made[people] ??= new Tables(people);
    return Tables.made[people];
  }

  role(person: number, isKnight: boolean): Worlds {
    return (isKnight ? this.knights : this.knaves)[person] as Worlds;
  }

  /** Where everyone whose role is known has it. */
  given(roles: (boolean | undefined)[]): Worlds {
    return roles.reduce(
      (worlds, role, person) => (role === undefined ? worlds : worlds & this.role(person, role)),
      this.all,
    );
  }

  /** Where the claim is true. */
  truth(claim: Claim): Worlds {
    if ('person' in claim) return this.role(claim.person, claim.isKnight);
    if ('not' in claim) return this.truth(claim.not) ^ this.all;
    return claim.parts
      .map((part) => this.truth(part))
      .reduce((a, b) => {
        if (claim.connective === 'and') return a & b;
        if (claim.connective === 'or') return a | b;
        return claim.connective === 'if' ? (a ^ this.all) | b : a ^ b ^ this.all;
      });
  }

  /** Where it is true from a knight or false from a knave. */
  fitting({ speaker, claim }: Saying): Worlds {
    return this.truth(claim) ^ this.role(speaker, false);
  }

  solutions(sayings: Saying[]): Worlds {
    return sayings.reduce((worlds, saying) => worlds & this.fitting(saying), this.all);
  }

  /** The roles in one of the worlds, of which there must be some. */
  rolesIn(worlds: Worlds): boolean[] {
    const one = worlds & -worlds;
    return this.knights.map((knight) => (knight & one) !== 0n);
  }
}

export const isSingle = (worlds: Worlds): boolean => worlds !== 0n && (worlds & (worlds - 1n)) === 0n;

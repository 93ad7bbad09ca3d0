import { listed, upTo } from '../words.ts';

// A set of digits is a mask with bit 0 for the digit 1. Places within a row, column or box are held alike.

export const MAX_SIZE = 9;

const MEMBERS = upTo(1 << MAX_SIZE).map((mask) => upTo(MAX_SIZE).filter((index) => mask & (1 << index)));
const DIGITS = MEMBERS.map((members) => members.map((index) => index + 1));
const COUNTS = Uint8Array.from(MEMBERS, (members) => members.length);
const WORDS = {
  '': DIGITS.map((digits) => digits.join('')),
  and: DIGITS.map((digits) => listed(digits)),
  or: DIGITS.map((digits) => listed(digits, 'or')),
};

export const bitOf = (digit: number): number => 1 << (digit - 1);
export const countOf = (mask: number): number => COUNTS[mask] as number;
export const lowest = (mask: number): number => 32 - Math.clz32(mask & -mask);
export const highest = (mask: number): number => 32 - Math.clz32(mask);
export const digitsIn = (mask: number): number[] => DIGITS[mask] as number[];
export const inWords = (mask: number, last: keyof typeof WORDS): string => WORDS[last][mask] as string;

/** The items that a mask of places picks. */
export const chosen = <Item>(items: readonly Item[], mask: number): Item[] =>
  (MEMBERS[mask] as number[]).map((index) => items[index] as Item);

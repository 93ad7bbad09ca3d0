import type { Random } from '../../../schemas/random.ts';
import { below } from '../engine/cards.ts';
import { MAX_MOVES, type View } from '../engine/view.ts';
import { convention } from './convention.ts';
import { literal } from './literal.ts';

/** Gives a legal move id. A bot keeps nothing between turns, so it can take any seat at any point of a game. */
export type Bot = (view: View, random: Random) => number;

const legal = new Uint8Array(MAX_MOVES);
const randomMove: Bot = (view, random) => legal[below(random, view.writeLegalMoves(legal))] as number;

export const BOTS = { random: randomMove, literal, convention } satisfies Record<string, Bot>;
export type BotName = keyof typeof BOTS;

import { playerName } from '../deduction.ts';
import type { Seating } from '../engine/seating.ts';
import type { View } from '../engine/view.ts';
import type { Answer } from '../reply.ts';
import { describeHistory, describeMove, describeState } from './describe.ts';
import { ADVICE, DEDUCTION, REPLY, ROUTINE, RULES } from './texts.ts';

export const STYLES = ['watson', 'sherlock', 'mycroft', 'mycroft_plus'] as const;
export type Style = (typeof STYLES)[number];

/** What Mycroft keeps of an earlier turn of its own. It is plain data, so an episode can store it. */
export interface Memory {
  turn: number;
  state: string;
  /** The answer that the player gave, right or wrong, as JSON. */
  notes: string;
}

/** Far above an honest answer's field. A longer one is forgotten, so that one reply cannot flood the next prompt. */
const MAX_NOTE_LENGTH = 4000;

function noteOf(name: keyof Answer, value: unknown): string[] {
  try {
    const text = JSON.stringify(value);
    return text !== undefined && text.length <= MAX_NOTE_LENGTH ? [`"${name}":${text}`] : [];
  } catch {
    // It nests too deeply to be written back.
    return [];
  }
}

/** Call it before the move is made. */
export function remember(view: View, answer: Answer): Memory {
  const names = ['deduction', 'move_ratings', 'reason', 'action'] as const;
  const notes = `{${names.flatMap((name) => noteOf(name, answer[name])).join(',')}}`;
  return { turn: view.table.turn, state: describeState(view, 'none'), notes };
}

type Section = [title: string, text: string];

const sectionsText = (sections: Section[]): string[] =>
  sections.map(([title, text]) => `## ${title}\n${text}`);

function gameSections(view: View, style: Style, memory?: Memory): Section[] {
  const { table } = view;
  const now = `The game now (turn ${table.turn + 1})`;
  const allMoves: Section = ['Moves since the deal', describeHistory(table, 0)];
  if (style === 'watson') return [allMoves, [now, describeState(view, 'told')]];
  if (style === 'sherlock') return [allMoves, [now, describeState(view, 'possible')]];
  if (!memory) return [allMoves, [now, describeState(view, 'none')]];
  return [
    [`The game before your move on turn ${memory.turn + 1}`, memory.state],
    ['Your answer on that turn', memory.notes],
    ['Moves since that answer', describeHistory(table, memory.turn)],
    [now, describeState(view, 'none')],
  ];
}

/** The part of a prompt that is the same on every turn. */
export function openingFor({ players, handSize }: Seating, style: Style): string {
  const order = Array.from({ length: players }, (_, offset) => playerName(offset)).join(', ');
  const guidance: Section[] =
    style === 'watson'
      ? []
      : [
          ['Rules', RULES],
          ['Advice', ADVICE],
        ];
  if (style === 'sherlock') guidance.push(['How to decide', ROUTINE]);
  return [
    `You are playing Hanabi with ${players} players, who were dealt ${handSize} cards each. It is your turn. Play goes: ${order}.`,
    ...sectionsText(guidance),
  ].join('\n\n');
}

/** The rest of it. Only the two Mycroft styles use a memory; without one they list every move. */
export function turnText(view: View, style: Style, memory?: Memory): string {
  const legal = view.legalMoves().map((move, action) => `${action}: ${describeMove(view.table, move)}`);
  return sectionsText([
    ...gameSections(view, style, memory),
    ['Legal moves', legal.join('\n')],
    ['Deduction', DEDUCTION],
    ['Reply', REPLY],
  ]).join('\n\n');
}

/** The prompt for the player to move. */
export const promptFor = (view: View, style: Style, memory?: Memory): string =>
  `${openingFor(view.table, style)}\n\n${turnText(view, style, memory)}`;

/** What a judge of a move is shown: all that the mover can know, and nothing about the form of a reply. */
export const positionText = (view: View): string =>
  [openingFor(view.table, 'mycroft'), ...sectionsText(gameSections(view, 'sherlock'))].join('\n\n');

import type { Score } from '../../../schemas/score.ts';
import { CONCLUDES } from '../../answers/prose.ts';
import type { StepJudge } from '../../gym/credit.ts';
import { IF_WRONG, MAX_READ, marksAnswer, type Offer, revises, settle } from '../offers.ts';
import { withoutSuppositions } from '../suppositions.ts';
import { type Mistake, verdict } from '../verdict.ts';
import { type Island, roleOf, Tables } from './claims.ts';
import { type Assertion, assertionReader, ownWords, withoutDisjunctions } from './roles.ts';
import type { Roles } from './work-out.ts';

export const rolesText = (names: string[], roles: Roles): string =>
  names
    .flatMap((name, person) => (roles[person] === undefined ? [] : [`${name} is a ${roleOf(roles[person])}`]))
    .join(', ');

interface Assignment extends Offer {
  roles: Roles;
  isHedged: boolean;
}

/** Gathers assertions from the last one back, until everyone has a role, one clashes, or the answer is announced. */
function assignmentsIn(text: string, assertions: Assertion[], people: number): Assignment[] {
  const found: Assignment[] = [];
  for (const { person, isKnight, start, end } of assertions.toReversed()) {
    let open = found.at(-1);
    const clashes = open?.roles[person] !== undefined && open.roles[person] !== isKnight;
    const isApart =
      !open ||
      open.size === people ||
      (end <= open.start && marksAnswer(text.slice(Math.max(end, open.start - 100), open.start)));
    // A role that was corrected later leaves the others as they were.
    if (!isApart && clashes && revises(text.slice(end, Math.min(end + 1000, open?.end ?? end)))) continue;
    if (!open || isApart || clashes) {
      open = { roles: new Array(people).fill(undefined), isHedged: false, size: 0, start, end };
      found.push(open);
    }
    if (open.roles[person] === undefined) open.size++;
    open.roles[person] = isKnight;
    open.isHedged ||= isKnight === undefined;
    open.start = start;
  }
  return found.reverse();
}

function mistakeIn({ names, sayings }: Island, { roles, isHedged }: Assignment): Mistake | undefined {
  if (isHedged) return ['several_answers'];
  if (roles.includes(undefined)) return ['incomplete', `${names[roles.indexOf(undefined)]} has no role`];
  const tables = Tables.of(names.length);
  const world = tables.given(roles);
  const broken = sayings.find((saying) => (tables.fitting(saying) & world) === 0n);
  if (!broken) return undefined;
  const isSwapped = (tables.solutions(sayings) & tables.given(roles.map((role) => !role))) !== 0n;
  const detail = roles[broken.speaker] ? 'lies as a knight' : 'tells the truth as a knave';
  return [isSwapped ? 'roles_swapped' : 'constraint_violation', `${names[broken.speaker]} ${detail}`];
}

/** Other roles, offered straight after an answer. They may be only supposed, or not spelt out. */
const SECOND_GUESS = new RegExp(
  String.raw`^[\s.,;(]*(?:or\b(?!,? (?:equivalently|in other|in short|simply))|maybe|perhaps|${IF_WRONG})[^.]*(?:kn(?:ight|ave)|vice versa|other way|opposite|reverse)(?![^.]*contradict)`,
  'i',
);

const DENIAL = /\b(?:not (?:the case|true)|false|impossible) that\W*$/i;

/** Checks the roles that a reply stands by against the statements. */
export function checkRoles(island: Island, reply: string): Score {
  const { names } = island;
  const asserted = withoutSuppositions();
  const lines = reply.slice(-MAX_READ).trimEnd().split('\n').map(ownWords);
  // A reply that never closes its last case still concludes in its last line or paragraph.
  const last = CONCLUDES.test(lines.at(-1) ?? '') ? lines.length - 2 : lines.lastIndexOf('');
  const concluded = withoutSuppositions();
  const text = lines
    .map((line, index) => (last >= 0 && index > last ? concluded(line) : asserted(line)))
    .join('\n');
  const assertions = withoutDisjunctions(text, assertionReader(names)(text), true);
  const offers = assignmentsIn(text, assertions, names.length).slice(-50);
  const settled = settle(
    text,
    offers,
    (a, b) =>
      a.roles.every((role, person) => role === undefined || role === (b.roles[person] ?? role)) ||
      !(mistakeIn(island, a) ?? mistakeIn(island, b)),
  );
  if (typeof settled === 'string') return verdict(null, [settled]);
  if (DENIAL.test(text.slice(Math.max(0, settled.start - 40), settled.start)))
    return verdict(null, ['no_answer']);
  return SECOND_GUESS.test(lines.join('\n').slice(settled.end, settled.end + 300))
    ? verdict(null, ['several_answers'])
    : verdict(rolesText(names, settled.roles), mistakeIn(island, settled));
}

/** A line is true if a solution agrees with it and the true lines before. Its share is that of the people placed. */
export function rolesJudge({ names, sayings }: Island): StepJudge {
  const tables = Tables.of(names.length);
  const [asserted, read] = [withoutSuppositions(), assertionReader(names)];
  const placed = new Set<number>();
  let worlds = tables.solutions(sayings);
  return (line) => {
    const text = asserted(ownWords(line));
    const assertions = withoutDisjunctions(text, read(text), false).filter(
      ({ isKnight }) => isKnight !== undefined,
    );
    if (assertions.length === 0) return undefined;
    const left = assertions.reduce(
      (some, { person, isKnight }) => some & tables.role(person, isKnight as boolean),
      worlds,
    );
    if (left === 0n) return false;
    worlds = left;
    for (const { person } of assertions) placed.add(person);
    return placed.size / names.length;
  };
}

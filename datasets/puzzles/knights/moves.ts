import type { Moves } from '../../gym/moves.ts';
import { rolesText } from './answer.ts';
import { type Island, roleOf, Tables, type Worlds } from './claims.ts';
import { assertionReader, ownWords } from './roles.ts';
import { explained, type Finding, Reasoner, type Roles } from './work-out.ts';

interface Play {
  island: Island;
  solutions: Worlds;
  roles: Roles;
}

interface Move {
  name: string;
  role: string;
}

const isOpen = ({ solutions, roles }: Play): boolean =>
  (solutions & Tables.of(roles.length).given(roles)) !== 0n;

function nextFinding({ island, solutions, roles }: Play): Finding {
  const tables = Tables.of(roles.length);
  return new Reasoner(island).workOut(tables.rolesIn(solutions & tables.given(roles)), roles)[0] as Finding;
}

/** A role is final. With two to choose from, a player that could take one back would need no reasoning. */
export function knightsMoves<Data>(
  islandOf: (data: Data) => Island,
  rules: (data: Data) => string,
): Moves<Data, Play, Move> {
  return {
    rules: (data) =>
      `${rules(data)}\n\nA move gives one person's role, as in "Name is a knight". A wrong role ends the game.`,
    start(data) {
      const island = islandOf(data);
      return {
        island,
        solutions: Tables.of(island.names.length).solutions(island.sayings),
        roles: island.names.map(() => undefined),
      };
    },
    show({ island: { names }, roles }) {
      const unknown = names.filter((_, person) => roles[person] === undefined);
      return `Known: ${rolesText(names, roles) || 'nobody'}.\nUnknown: ${unknown.join(', ')}.`;
    },
    read(text, { island: { names } }) {
      const [first, second] = assertionReader(names)(ownWords(text));
      return first?.isKnight === undefined || second
        ? undefined
        : { name: names[first.person] as string, role: roleOf(first.isKnight) };
    },
    write: ({ name, role }) => `${name} is a ${role}`,
    illegal: ({ island, roles }, { name }) =>
      roles[island.names.indexOf(name)] === undefined ? undefined : `${name} has a role already.`,
    play({ island, roles }, { name, role }) {
      roles[island.names.indexOf(name)] = role === 'knight';
    },
    isSolved: (state) => !state.roles.includes(undefined) && isOpen(state),
    isLost: (state) => !isOpen(state),
    answer: ({ island, roles }) => rolesText(island.names, roles),
    progress: (state) =>
      isOpen(state) ? state.roles.filter((role) => role !== undefined).length / state.roles.length : 0,
    best(state) {
      const { person, isKnight } = nextFinding(state);
      return { name: state.island.names[person] as string, role: roleOf(isKnight) };
    },
    hint: (state) => explained(state.island.names, nextFinding(state)),
    any: ({ island }, random) => ({ name: random.pick(island.names), role: roleOf(random.chance(0.5)) }),
    optimal: (data) => islandOf(data).names.length,
    cheats: {
      'all knaves': {
        move: ({ island, roles }) => ({
          name: island.names[roles.indexOf(undefined)] as string,
          role: 'knave',
        }),
        atMost: 0.2,
      },
    },
  };
}

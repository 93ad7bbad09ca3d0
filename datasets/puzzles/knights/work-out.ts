import { listed, upTo } from '../words.ts';
import { type Island, peopleIn, quoted, roleOf, type Saying, Tables, type Worlds } from './claims.ts';

export interface Finding {
  technique: 'statement' | 'trial' | 'search' | 'choice';
  person: number;
  isKnight: boolean;
  because: string;
  /** The people whose roles, found earlier, it rests on. */
  uses: number[];
}

export const explained = (names: string[], { because, person, isKnight }: Finding): string =>
  `${because}, so ${names[person]} is a ${roleOf(isKnight)}.`;

/** A saying with its truth tables, and everyone whom it involves. */
interface Constraint extends Saying {
  truth: Worlds;
  fitting: Worlds;
  people: number[];
}

/** Undefined for a person whose role is not yet known. */
export type Roles = (boolean | undefined)[];

/** What one saying forces, given the known roles. Without a person, the saying cannot fit them. */
interface Link {
  constraint: Constraint;
  person?: number;
  isKnight: boolean;
  uses: number[];
}

/** Solves an island as a person would: one statement at a time, and by a supposition when none is enough. */
export class Reasoner {
  private readonly tables: Tables;
  private readonly constraints: Constraint[];
  private readonly names: string[];

  constructor({ names, sayings }: Island) {
    this.names = names;
    this.tables = Tables.of(names.length);
    this.constraints = sayings.map((saying) => ({
      ...saying,
      truth: this.tables.truth(saying.claim),
      fitting: this.tables.fitting(saying),
      people: [...new Set([saying.speaker, ...peopleIn(saying.claim)])],
    }));
  }

  private given(roles: Roles, people: number[], worlds: Worlds): Worlds {
    return people.reduce((left, person) => left & this.tables.role(person, roles[person] as boolean), worlds);
  }

  /** The speaker if known, and no more of the other known people than it takes to leave none of the worlds. */
  private enough(roles: Roles, [speaker, ...named]: number[], worlds: Worlds): number[] {
    let kept = [speaker as number, ...named].filter((person) => roles[person] !== undefined);
    for (const person of named) {
      const others = kept.filter((other) => other !== person);
      if (this.given(roles, others, worlds) === 0n) kept = others;
    }
    return kept;
  }

  private nextLink(roles: Roles): Link | undefined {
    let forced: Link | undefined;
    for (const constraint of this.constraints) {
      const { people, fitting } = constraint;
      const known = people.filter((person) => roles[person] !== undefined);
      const worlds = this.given(roles, known, fitting);
      if (worlds === 0n) return { constraint, isKnight: false, uses: this.enough(roles, people, fitting) };
      for (const person of people) {
        if (forced || roles[person] !== undefined) continue;
        const asKnight = worlds & this.tables.role(person, true);
        if (asKnight !== 0n && asKnight !== worlds) continue;
        const isKnight = asKnight !== 0n;
        const uses = this.enough(roles, people, fitting & this.tables.role(person, !isKnight));
        forced = { constraint, person, isKnight, uses };
      }
    }
    return forced;
  }

  private facts(roles: Roles, people: number[]): string {
    return listed(people.map((person) => `${this.names[person]} is a ${roleOf(roles[person] as boolean)}`));
  }

  private reasonFor({ constraint, person, isKnight, uses }: Link, roles: Roles): string {
    const { speaker, truth } = constraint;
    const statement = `${this.names[speaker]}'s statement ${quoted(constraint, this.names)}`;
    const others = uses.filter((used) => used !== speaker);
    if (uses.includes(speaker)) {
      const also = others.length > 0 ? `, and ${this.facts(roles, others)}` : '';
      return `As a ${roleOf(roles[speaker] as boolean)}'s, ${statement} is ${roles[speaker]}${also}`;
    }
    const since = others.length > 0 ? `Since ${this.facts(roles, others)}, ` : '';
    const wrong = roleOf(!isKnight);
    if (person !== speaker)
      return `${since}${statement} would be false from a knight and true from a knave if ${this.names[person as number]} were a ${wrong}`;
    const isSettled = this.given(roles, others, isKnight ? truth ^ this.tables.all : truth) === 0n;
    return `${since}${statement} ${isSettled ? `is ${isKnight}` : `would be ${isKnight} if said by a ${wrong}`}`;
  }

  /** The links that lead from a supposed role to a contradiction, if they do, without those that play no part. */
  private refutation(roles: Roles): Link[] | undefined {
    const chain: Link[] = [];
    for (let link = this.nextLink(roles); link; link = this.nextLink(roles)) {
      if (link.person === undefined) {
        const needed = [link];
        for (const earlier of chain.reverse())
          if (needed.some(({ uses }) => uses.includes(earlier.person as number))) needed.unshift(earlier);
        return needed;
      }
      roles[link.person] = link.isKnight;
      chain.push(link);
    }
    return undefined;
  }

  private trial(roles: Roles, unknown: number[], solution: boolean[]): Finding | undefined {
    let best: { person: number; chain: Link[]; supposed: Roles } | undefined;
    for (const person of unknown) {
      const supposed = roles.with(person, !solution[person]);
      const chain = this.refutation(supposed);
      if (chain && (!best || chain.length < best.chain.length)) best = { person, chain, supposed };
    }
    if (!best) return undefined;
    const { person, chain, supposed } = best;
    const links = chain.map(({ constraint: { speaker }, person, isKnight }) => {
      const statement = `${this.names[speaker]}'s statement`;
      if (person !== undefined)
        return `${statement} would make ${this.names[person]} a ${roleOf(isKnight)}, `;
      const and = chain.length > 1 ? 'and ' : '';
      const isTrue = !supposed[speaker];
      return supposed[speaker] === undefined
        ? `${and}${statement} would fit neither a knight nor a knave`
        : `${and}${statement} would be ${isTrue} from a ${roleOf(!isTrue)}`;
    });
    const isKnight = solution[person] as boolean;
    const uses = [...new Set(chain.flatMap((link) => link.uses))].filter((used) => roles[used] !== undefined);
    const because = `If ${this.names[person]} were a ${roleOf(!isKnight)}, then ${links.join('')}. That is a contradiction`;
    return { technique: 'trial', person, isKnight, because, uses };
  }

  private searchOrChoose(roles: Roles, person: number, isKnight: boolean): Finding {
    const uses = upTo(roles.length).filter((other) => roles[other] !== undefined);
    const rivals = this.tables.solutions(this.constraints) & this.tables.role(person, !isKnight);
    const [name, isFree] = [this.names[person], this.given(roles, uses, rivals) !== 0n];
    const because = isFree
      ? `There are solutions with ${name} in either role, and either will do`
      : `Every case with ${name} as a ${roleOf(!isKnight)} goes against some statement`;
    return { technique: isFree ? 'choice' : 'search', person, isKnight, because, uses };
  }

  /** The findings that lead from the known roles, if any, to a solution that agrees with them. */
  workOut(solution: boolean[], known: Roles = solution.map(() => undefined)): Finding[] {
    const roles = [...known];
    const findings: Finding[] = [];
    for (;;) {
      const unknown = upTo(roles.length).filter((person) => roles[person] === undefined);
      if (unknown[0] === undefined) return findings;
      const link = this.nextLink(roles);
      const finding: Finding =
        link?.person === undefined
          ? (this.trial(roles, unknown, solution) ??
            this.searchOrChoose(roles, unknown[0], solution[unknown[0]] as boolean))
          : {
              technique: 'statement',
              person: link.person,
              isKnight: link.isKnight,
              uses: link.uses,
              because: this.reasonFor(link, roles),
            };
      roles[finding.person] = finding.isKnight;
      findings.push(finding);
    }
  }
}

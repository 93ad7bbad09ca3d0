import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readRecord, writeAtomically } from '../../../schemas/atomic-file.ts';
import { settingError } from '../../../schemas/errors.ts';
import { contentHash } from '../../../schemas/hash.ts';
import type { OpenAiSettings } from '../../../schemas/model.ts';
import { now } from '../../limits/limiter.ts';
import type { CallContext } from '../../model.ts';
import { CallError } from '../../provider.ts';
import type { Replica, Sighting } from './replica.ts';

/** Milliseconds between looks at a server that is loading its model. */
const LOADING_POLL = 250;

/** What the store remembers of a model at one address. It holds only hashes of addresses, which can be secrets. */
interface Memory {
  /** The identity, less the weights, that its replies are kept under. Replicas share one. */
  base: string;
  since: number;
  weights?: string;
}

const isLoading = ({ failure }: Sighting): boolean =>
  failure?.kind === 'busy' && /loading/i.test(failure.message);

/** Which model a name and its addresses stand for. */
export class Identity {
  hash: string;
  /** As the servers name them. With a `revision` in the settings they are never asked. */
  weights: string | undefined;
  private readonly memory: Memory;

  /** `own` is the identity that the model would have at each of its addresses alone. */
  constructor(
    private readonly name: string,
    private readonly own: string[],
    private readonly asksServers: boolean,
    private readonly context: CallContext,
  ) {
    const [oldest] = own
      .flatMap((hash) => readRecord<Memory>(this.pathOf(hash)) ?? [])
      .sort((a, b) => a.since - b.since);
    this.memory = oldest ?? { base: own.toSorted()[0] as string, since: Date.now() };
    this.weights = this.memory.weights;
    this.hash = this.hashWith(this.weights);
  }

  /** Asks the servers before any reply is looked up. If none answers, the weights that they last named stand. */
  async settle(replicas: Replica[], { patience }: OpenAiSettings): Promise<void> {
    const sightings = this.asksServers ? await this.lookAround(replicas, patience) : [];
    const named = [...new Set(sightings.flatMap(({ weights, failure }) => (failure ? [] : [weights])))];
    if (named.length > 1) {
      const [one, other] = named.map((weights) => weights ?? 'weights without a name');
      throw settingError(
        ['baseUrl'],
        `These replicas serve different weights: ${one} and ${other}. If they are copies, give the model a "revision".`,
      );
    }
    if (named.length === 0 && this.weights !== undefined) {
      this.context.note(
        `The server of "${this.name}" did not name its weights, so the replies of its last ones were used: ${this.weights}.`,
      );
    }
    this.adopt(named.length > 0 ? named[0] : this.weights);
    for (const [at, { failure }] of sightings.entries()) (replicas[at] as Replica).isConfirmed = !failure;
    this.checkApart();
  }

  /** Whether a reply from this replica needs a look at its weights before it is kept. */
  isInDoubt({ isConfirmed }: Replica): boolean {
    return this.asksServers && (!isConfirmed || this.weights !== undefined);
  }

  /** Throws a `CallError` if a server now names other weights. */
  check({ weights, failure }: Sighting): void {
    if (!this.asksServers || failure || weights === this.weights) return;
    this.remember(weights);
    const [was, is] = [this.weights, weights].map((named) => named ?? 'weights without a name');
    throw new CallError(
      'fatal',
      `Its server has changed from ${was} to ${is}. The next run uses the new weights.`,
    );
  }

  /** Takes up new weights once all the servers that answer have them. */
  async refresh(replicas: Replica[]): Promise<void> {
    if (!this.asksServers || (this.weights === undefined && replicas.some((one) => one.isConfirmed))) return;
    const available = replicas.filter((replica) => replica.isAvailable);
    const asked = available.length > 0 ? available : replicas;
    const sightings = await Promise.all(asked.map((replica) => replica.look()));
    for (const [at, { failure }] of sightings.entries()) if (failure) asked[at]?.fail();
    const [first, ...rest] = sightings.filter(({ failure }) => !failure);
    if (!first || first.weights === this.weights || rest.some(({ weights }) => weights !== first.weights))
      return;
    this.adopt(first.weights);
    this.context.notify(`${this.name}: its server now has ${first.weights ?? 'weights without a name'}.`);
  }

  private async lookAround(replicas: Replica[], patience: number): Promise<Sighting[]> {
    for (let tries = 0, deadline = now() + patience; ; tries++) {
      const sightings = await Promise.all(replicas.map((replica) => replica.look()));
      if (sightings.some(({ failure }) => !failure) || !sightings.some(isLoading) || now() > deadline)
        return sightings;
      if (tries === 0) this.context.notify(`${this.name}: waiting for its server to load the model.`);
      await sleep(LOADING_POLL);
      this.context.stopped.throwIfAborted();
    }
  }

  /** Two former replicas that are now two models must not answer for each other. */
  private checkApart(): void {
    const { identities } = this.context;
    const twin = identities.get(this.hash);
    if (twin && !twin.own.some((hash) => this.own.includes(hash))) {
      throw settingError(
        [],
        `Its server was once a replica of that of "${twin.name}", so the two would share replies. Give one of them an "id".`,
      );
    }
    identities.set(this.hash, { name: this.name, own: this.own });
  }

  private adopt(weights: string | undefined): void {
    this.weights = weights;
    this.hash = this.hashWith(weights);
    this.remember(weights);
  }

  private remember(weights: string | undefined): void {
    if (this.context.rehearse) return;
    const text = JSON.stringify({ ...this.memory, weights });
    for (const path of this.own.map((hash) => this.pathOf(hash))) {
      if (JSON.stringify(readRecord(path)) !== text) writeAtomically(path, text, { flush: true });
    }
  }

  private hashWith(weights: string | undefined): string {
    return weights === undefined ? this.memory.base : contentHash([this.memory.base, weights]);
  }

  private pathOf(hash: string): string {
    return join(this.context.store, 'servers', `${hash}.json`);
  }
}

import { formatDuration } from '../../../schemas/text.ts';
import { now } from '../../limits/limiter.ts';
import { CallError, type Served } from '../../provider.ts';
import type { Identity } from './identity.ts';
import type { Replica } from './replica.ts';

/** A silent replica is looked at after this share of `patience`. */
const WATCH_SHARE = 0.1;

/** One that answers a look is still hung once it has been silent for `patience`, and this many times the slowest reply. */
const HUNG_FACTOR = 10;

type Work = (replica: Replica) => Promise<Served>;

/** Sends each call to the least busy replica that works, and keeps a reply only if the right weights wrote it. */
export class Router {
  private slowest = 0;
  private turn = 0;
  private watch: NodeJS.Timeout | undefined;

  constructor(
    private readonly replicas: Replica[],
    private readonly identity: Identity,
    private readonly patience: number,
    private readonly notify: (message: string) => void,
  ) {}

  /** A call that cost nothing moves on to the next replica at once. Other retries are the caller's. */
  async send(work: Work): Promise<Served> {
    const tried: Replica[] = [];
    let refusal: CallError | undefined;
    for (let replica = this.choose(tried) ?? this.leastFailed(); ; ) {
      tried.push(replica);
      try {
        return await this.sendTo(replica, work);
      } catch (error) {
        if (!(error instanceof CallError) || !error.mayPass || error.details.maybeBilled) throw error;
        if (error.kind === 'busy') refusal ??= error;
        const next = this.choose(tried);
        if (!next) throw refusal ?? error;
        replica = next;
      }
    }
  }

  /** Throws a `CallError` unless the replica may be sent a call. */
  async confirm(replica: Replica): Promise<void> {
    const needsLook = this.identity.isInDoubt(replica) || (replica.failures > 0 && this.replicas.length > 1);
    if (replica.isConfirmed || !needsLook) return;
    const sighting = await replica.look();
    const { failure } = sighting;
    // Many servers have no list of models, so a failure matters only where there are weights or others to choose.
    const hasOthers = this.replicas.length > 1 && failure?.details.isSilent;
    if (failure && (this.identity.weights !== undefined || hasOthers)) throw failure;
    this.identity.check(sighting);
    replica.isConfirmed = !failure;
  }

  close(): void {
    clearInterval(this.watch);
  }

  private choose(tried: Replica[]): Replica | undefined {
    const { replicas } = this;
    let best: Replica | undefined;
    // Ties go round, so that a low concurrency still uses them all.
    this.turn++;
    for (let step = 0; step < replicas.length; step++) {
      const replica = replicas[(this.turn + step) % replicas.length] as Replica;
      if (replica.isAvailable && !tried.includes(replica) && replica.open < (best?.open ?? Infinity))
        best = replica;
    }
    return best;
  }

  private leastFailed(): Replica {
    return this.replicas.reduce((best, replica) => (replica.failures < best.failures ? replica : best));
  }

  private async sendTo(replica: Replica, work: Work): Promise<Served> {
    const started = now();
    if (replica.open++ === 0) replica.quietSince = started;
    if (this.replicas.length > 1)
      this.watch ??= setInterval(() => this.findHung(), this.patience * WATCH_SHARE * 1000).unref();
    try {
      if (!replica.isConfirmed) await this.confirm(replica);
      const served = await work(replica);
      replica.succeed();
      this.slowest = Math.max(this.slowest, now() - started);
      // The look comes after the reply, so even a swap that drops no connection is seen.
      if (this.identity.isInDoubt(replica)) this.identity.check(await replica.look());
      replica.isConfirmed = true;
      return served;
    } catch (error) {
      if (error instanceof CallError && error.mayPass && !error.details.isLimit) this.rest(replica, error);
      throw error;
    } finally {
      replica.open--;
    }
  }

  private rest(replica: Replica, { message, details }: CallError): void {
    if (replica.failures === 0 && details.isSilent && this.replicas.length > 1)
      this.notify(`${message} The other replicas take its calls.`);
    replica.fail();
  }

  /** Gives up the calls at a replica that has long been silent while another has replied. */
  private findHung(): void {
    for (const replica of this.replicas) {
      const { quietSince, server } = replica;
      const silence = now() - quietSince;
      const isLeftBehind = this.replicas.some((other) => other.repliedAt > quietSince);
      if (
        replica.open === 0 ||
        !isLeftBehind ||
        silence < Math.max(this.patience * WATCH_SHARE, 2 * this.slowest)
      )
        continue;
      void replica.look().then(({ failure }) => {
        const isOverdue = silence > Math.max(this.patience, HUNG_FACTOR * this.slowest);
        if (replica.quietSince !== quietSince || !(failure?.details.isSilent || isOverdue)) return;
        // If the call was merely long, its next try gets longer.
        if (isOverdue) this.slowest = Math.max(this.slowest, silence / 2);
        server.drop(`${server.origin} has answered nothing for ${formatDuration(silence)}.`);
      });
    }
  }
}

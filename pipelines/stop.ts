import { setMaxListeners } from 'node:events';
import { damageIn, diskFull, Halt, isDiskFull, messageOf } from '../schemas/errors.ts';

/** How a run comes to an early end. */
export class Stop {
  /** The first error that was a mistake or a bug. It is thrown once all that arrived is saved. */
  fault: { error: unknown } | undefined;
  private readonly spending = new AbortController();
  private readonly working = new AbortController();

  constructor() {
    setMaxListeners(0, this.spending.signal, this.working.signal);
  }

  /** No new call or problem starts. Rows that have arrived are still scored. */
  get halted(): AbortSignal {
    return this.spending.signal;
  }

  /** No new work of any kind starts. */
  get interrupted(): AbortSignal {
    return this.working.signal;
  }

  get reason(): string | undefined {
    return this.halted.aborted ? messageOf(this.halted.reason) : undefined;
  }

  private halt(reason: Halt): void {
    this.spending.abort(reason);
  }

  interrupt(reason: Halt): void {
    this.halt(reason);
    this.working.abort(reason);
  }

  /** Takes whatever a piece of work threw. */
  absorb(error: unknown): void {
    if (isDiskFull(error)) this.interrupt(diskFull());
    else if (error instanceof Halt) this.halt(error);
    else if (damageIn(error)) this.interrupt(new Halt(damageIn(error)));
    else {
      this.fault ??= { error };
      this.interrupt(new Halt(messageOf(error)));
    }
  }
}

import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';

/** A group stays `sending` if we never learn whether it arrived. */
type State = 'sending' | 'sent' | 'refused';

/** Which groups have gone to one trainer. Each is on disk before it is sent, since the server would take it twice. */
export class SentLog {
  private readonly states = new Map<string, string>();

  constructor(private readonly path: string) {
    for (const line of existsSync(path) ? readFileSync(path, 'utf8').split('\n') : []) {
      const [state = '', ...ids] = line.split(' ');
      for (const id of ids) this.states.set(id, state);
    }
  }

  stateOf(id: string): State | undefined {
    return this.states.get(id) as State | undefined;
  }

  record(state: State, ids: string[]): void {
    mkdirSync(dirname(this.path), { recursive: true });
    // The newline goes first, to end any line that a crash tore.
    appendFileSync(this.path, `\n${state} ${ids.join(' ')}`, { flush: true });
  }
}

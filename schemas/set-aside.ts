export class Dropped {
  constructor(readonly reason: string) {}
}

/** Return this from `generate`, a source's `read` or a stage's `row` to leave the row out. Reasons are counted. */
export function drop(reason: string): Dropped {
  return new Dropped(reason);
}

/**
 * A scorer throws this for a reply that it has no way to score. The reward is null, and `errorType` says why.
 * Any other error does the same, but counts as a fault of the scorer.
 */
export class Unscorable extends Error {
  override name = 'Unscorable';

  constructor(
    readonly errorType: string,
    message: string,
    readonly explanation?: string,
  ) {
    super(message);
  }
}

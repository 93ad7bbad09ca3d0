/** Work of our own that wants all cores. It is a module's default export, so workers load it only on use. */
export type Computation = (setup: never, item: never) => unknown;

export const compute = (work: Computation, setup: unknown, item: unknown): unknown =>
  work(setup as never, item as never);

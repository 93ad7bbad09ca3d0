import { SHINGLE_WORDS } from './minhash.ts';
import { mix } from './tokens.ts';

/** Fewer texts than this may agree by being copies. */
export const LEAST_SHARERS = 5;
const SET_BITS = 28;

/** A set of shingles in a fixed 32 MiB. It may claim one that it lacks, which only makes texts seem less alike. */
export class ShingleSet {
  isEmpty = true;
  private readonly bits = new Int32Array(2 ** SET_BITS / 32);

  add(shingle: number): void {
    this.isEmpty = false;
    const at = shingle >>> (37 - SET_BITS);
    this.bits[at] = (this.bits[at] as number) | (1 << shingle);
  }

  countOf(shingles: Int32Array): number {
    let count = 0;
    for (const shingle of shingles) if (this.has(shingle)) count++;
    return count;
  }

  has(shingle: number): boolean {
    return ((this.bits[shingle >>> (37 - SET_BITS)] as number) & (1 << shingle)) !== 0;
  }
}

/** A shingle at one place in some texts. */
interface Node {
  shingle: number;
  count: number;
  lastText: number;
  /** Forwards and backwards: the commonest node that comes next, or null if some text ends here. */
  next: [(Node | null)?, (Node | null)?];
  /** The fewest texts that agree anywhere further on that way. */
  least: [number?, number?];
}

function graphOf(texts: readonly Int32Array[]): Node[] {
  const nodes = new Map<number, Node>();
  const paths = texts.map((shingles, text) => {
    const repeats = new Map<number, number>();
    return Array.from(shingles, (shingle) => {
      let key = shingle;
      // A phrase that a text repeats is another node each time, or a path could jump over what lies between.
      if (nodes.get(key)?.lastText === text) {
        repeats.set(shingle, (repeats.get(shingle) ?? 0) + 1);
        key = mix(shingle, repeats.get(shingle) as number);
      }
      const node: Node = nodes.get(key) ?? { shingle, count: 0, lastText: text, next: [], least: [] };
      if (node.count++ === 0) nodes.set(key, node);
      node.lastText = text;
      return node;
    });
  });
  for (const path of paths) {
    for (const way of [0, 1] as const) {
      for (const [at, node] of path.entries()) {
        const [next, known] = [path[at + 1], node.next[way]];
        if (at >= path.length - SHINGLE_WORDS) node.next[way] = null;
        else if (known === undefined || (known && next && next.count > known.count)) node.next[way] = next;
      }
      path.reverse();
    }
  }
  return [...nodes.values()];
}

/** A path ends where it joins text that many more have, since that text's fate is not its own. */
function leastAhead(start: Node, way: 0 | 1): number {
  const path: Node[] = [];
  let node: Node | null | undefined = start;
  while (node && node.least[way] === undefined) {
    // A path that comes back here has found no end.
    node.least[way] = 0;
    path.push(node);
    const next: Node | null | undefined = node.next[way];
    node = next && next.count < 2 * node.count ? next : null;
  }
  let least = node?.least[way] ?? Infinity;
  for (const passed of path.reverse()) {
    least = Math.min(least, passed.count);
    passed.least[way] = least;
  }
  return least;
}

/**
 * The shingles of the instructions, passages and templates among texts that are alike.
 * Many texts share those too that are copies of one problem, but most copies agree at every place,
 * whereas an instruction leads to a place where the texts part ways.
 */
export function instructionsIn(texts: readonly Int32Array[]): number[] {
  return graphOf(texts)
    .filter(
      (node) =>
        node.count >= LEAST_SHARERS && Math.min(leastAhead(node, 0), leastAhead(node, 1)) * 4 <= node.count,
    )
    .map((node) => node.shingle);
}

import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomically } from '../../schemas/atomic-file.ts';
import { IndexFile } from './index-file.ts';
import { decodeCall, linesOf, type Span } from './records.ts';

// All of this runs under the store's lock, with no journal open.

const namesIn = (folder: string, ending: string): string[] =>
  existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(ending)) : [];

export const segmentsIn = (folder: string): string[] => namesIn(folder, '.jsonl').sort();

/** The next run that needs the journal indexes it afresh. */
export function dropIndexes(folder: string): void {
  for (const name of namesIn(folder, '.index')) rmSync(join(folder, name));
}

interface Scan {
  spans: Map<string, Span>;
  whole: Buffer[];
  broken: Buffer[];
  /** When its first and last calls ended. */
  oldest: number;
  newest: number;
}

export function scan(folder: string, segment: string): Scan {
  const bytes = readFileSync(join(folder, segment));
  const found: Scan = { spans: new Map(), whole: [], broken: [], oldest: Infinity, newest: -Infinity };
  for (const span of linesOf(bytes)) {
    const end = span.offset + span.length;
    const call = decodeCall(bytes.subarray(span.offset, end));
    // A last line without its newline was torn by a crash, before anything used it.
    if (call || end < bytes.length)
      (call ? found.whole : found.broken).push(bytes.subarray(span.offset, end + 1));
    if (!call) continue;
    found.spans.set(call.key, span);
    [found.oldest, found.newest] = [Math.min(found.oldest, call.time), Math.max(found.newest, call.time)];
  }
  return found;
}

export interface JournalCheck {
  calls: number;
  damage: { file: string; problem: string }[];
}

/** Checks every line and index entry. Broken lines move to `aside`, where a person can still read them. */
export function checkJournal(folder: string, aside: string): JournalCheck {
  const check: JournalCheck = { calls: 0, damage: [] };
  const indexes = namesIn(folder, '.index').flatMap((file) => {
    const index = IndexFile.open(join(folder, file));
    if (!index) check.damage.push({ file, problem: 'the index is damaged' });
    return index ? { file, index, found: 0, isSuspect: false } : [];
  });
  const segments = segmentsIn(folder);
  const mended = new Map<string, Scan>();
  for (const file of segments) {
    const found = scan(folder, file);
    check.calls += found.whole.length;
    if (found.broken.length > 0) mended.set(file, found);
    for (const entry of indexes.filter(({ index }) => index.header.segments.includes(file))) {
      for (const [key, { offset, length }] of found.spans) {
        const isListed = entry.index
          .find(key)
          .some((at) => at.segment === file && at.offset === offset && at.length === length);
        entry.found += Number(isListed);
        entry.isSuspect ||= !isListed;
      }
    }
  }
  for (const { file, index, found, isSuspect } of indexes) {
    const { segments: listed, count } = index.header;
    index.close();
    const missing = listed.filter((name) => !segments.includes(name));
    for (const name of missing) check.damage.push({ file: name, problem: 'it is missing, with its replies' });
    if (missing.length > 0 || listed.some((name) => mended.has(name))) continue;
    if (isSuspect) check.damage.push({ file, problem: 'the index is damaged' });
    else if (found < count)
      check.damage.push({ file, problem: `${count - found} of its replies are cut off from the journal` });
  }
  for (const [file, { broken }] of mended)
    check.damage.push({ file, problem: `${broken.length} of its lines failed their checksum` });
  if (check.damage.length > 0) dropIndexes(folder);
  for (const [file, { whole, broken }] of mended) {
    mkdirSync(aside, { recursive: true });
    writeFileSync(join(aside, file), Buffer.concat(broken), { flag: 'a', flush: true });
    writeAtomically(join(folder, file), Buffer.concat(whole), { flush: true });
  }
  return check;
}

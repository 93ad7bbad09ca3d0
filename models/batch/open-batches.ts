import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { readRecord, writeAtomically } from '../../schemas/atomic-file.ts';
import type { Price } from '../../schemas/model.ts';
import type { CallError } from '../provider.ts';

export interface BatchedCall {
  key: string;
  stage: string;
  rolloutId: string | null;
  tries: number;
  /** Its worst case in dollars, if there is a budget. */
  worst: number;
  logprobs?: boolean;
}

/** All that a later run needs to find a batch again and to journal its replies. */
export interface BatchRecord {
  name: string;
  account: string;
  model: string;
  price: Price | undefined;
  discount: number;
  time: number;
  /** Saved before the batch is created. Without it there is no batch. */
  file?: string;
  id?: string;
  calls: BatchedCall[];
}

/** What became of a batch: why each call without a reply has none. The replies are in the journal. */
export type Failures = Map<string, CallError>;

/** The batches that are out, under the store's `batches/`. All the models of a run share this. */
export class OpenBatches {
  /** Each batch is followed by one model, though several may wait for it. */
  readonly followed = new Map<string, Promise<Failures>>();
  /** Replies that this run collected and no row has had yet. The first to ask counts the cost. */
  readonly unclaimed = new Set<string>();
  private earlier: { records: Set<BatchRecord>; byKey: Map<string, BatchRecord> } | undefined;

  constructor(private readonly folder: string) {}

  /** Those that earlier runs left. */
  get left(): BatchRecord[] {
    return [...this.load().records];
  }

  holding(key: string): BatchRecord | undefined {
    return this.load().byKey.get(key);
  }

  pathOf({ name }: Pick<BatchRecord, 'name'>, extension: 'json' | 'jsonl' = 'json'): string {
    return join(this.folder, `${name}.${extension}`);
  }

  save(record: BatchRecord): void {
    this.load();
    writeAtomically(this.pathOf(record), JSON.stringify(record), { flush: true });
  }

  remove(record: BatchRecord): void {
    const { records, byKey } = this.load();
    if (records.delete(record)) for (const { key } of record.calls) byKey.delete(key);
    rmSync(this.pathOf(record, 'jsonl'), { force: true });
    rmSync(this.pathOf(record), { force: true });
  }

  private load(): NonNullable<OpenBatches['earlier']> {
    if (this.earlier) return this.earlier;
    const records = (existsSync(this.folder) ? readdirSync(this.folder) : [])
      .filter((name) => name.endsWith('.json'))
      .flatMap((name) => readRecord<BatchRecord>(join(this.folder, name)) ?? []);
    const byKey = new Map(records.flatMap((record) => record.calls.map(({ key }) => [key, record] as const)));
    this.earlier = { records: new Set(records), byKey };
    return this.earlier;
  }
}

import type { ChatRequest } from '../../schemas/model.ts';
import type { Served } from '../provider.ts';

export interface BatchStatus {
  /** In the server's words. */
  state: string;
  hasEnded: boolean;
  done: number;
  /** The files of replies and of errors. */
  files: string[];
  /** Set if the batch was refused for the tokens already queued: to their limit, or to infinity if none was named. */
  queueLimit?: number;
  /** Why the whole batch was refused. Lines count from 1. */
  faults: { line?: number; message: string }[];
}

export interface BatchLine {
  key: string;
  /** Gives the reply, or throws the `CallError` that the line amounts to. */
  read(wantsLogprobs: boolean): Served;
}

/** One try at each step of a batch. All throw a `CallError`. */
export interface BatchApi {
  upload(path: string): Promise<string>;
  create(file: string, name: string): Promise<string>;
  /** The id of a batch that may have been created after `since`. */
  find(file: string, name: string, since: number): Promise<string | undefined>;
  status(id: string): Promise<BatchStatus>;
  read(file: string, take: (line: BatchLine) => void): Promise<void>;
}

/** A provider's batches. It has them even while it calls live, since an earlier run may have left one. */
export interface Batching {
  /** Stands for the server and the key that can see a batch. */
  account: string;
  /** Set if new calls go in batches: the most calls in one, and the share taken off the price. */
  terms?: { size: number; discount: number };
  /** One line of an input file, with its newline. */
  line(key: string, request: ChatRequest, seed: number): string;
  api(): Promise<BatchApi>;
}

import type { JobName, JobResult, RoleCall, Said } from '../../stages/jobs/workers.ts';

/**
 * Each worker shares a few integers with the main thread, saying which item has its turn.
 * They can be read while the worker spins, and after it has died.
 */
export const Cell = { batch: 0, item: 1, turn: 2, length: 3 } as const;

export interface BatchMessage {
  type: 'batch';
  id: number;
  name: JobName;
  url: string;
  setup: unknown;
  items: unknown[];
}

export type ToWorker =
  BatchMessage | { type: 'answer'; call: number; result: JobResult<Said> } | { type: 'close' };

export type FromWorker =
  | { type: 'ready' }
  | { type: 'done'; id: number; results: JobResult<unknown>[] }
  | { type: 'broken'; id: number; message: string }
  | { type: 'ask'; id: number; item: number; call: number; request: RoleCall };

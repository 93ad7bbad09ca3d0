/** A mistake in a command, pipeline or input. The message names the place and the remedy. */
export class UsageError extends Error {
  override name = 'UsageError';
}

export type SettingPath = readonly PropertyKey[];

export interface SettingFault {
  path: SettingPath;
  message: string;
}

/** Mistakes at known keys, which the reader of a pipeline file turns into lines. */
export class SettingError extends UsageError {
  constructor(readonly faults: readonly SettingFault[]) {
    super(faults.map(describeFault).join('\n'));
  }
}

export function describeFault({ path, message }: SettingFault): string {
  return path.length > 0 ? `${path.map(String).join('.')}: ${message}` : message;
}

export function settingError(path: SettingPath, message: string): SettingError {
  return new SettingError([{ path, message }]);
}

/** Runs `work`, and places any mistake that it finds at or under `path`. */
export async function atSetting<T>(path: SettingPath, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof SettingError) {
      throw new SettingError(error.faults.map((fault) => ({ ...fault, path: [...path, ...fault.path] })));
    }
    throw error instanceof UsageError ? settingError(path, error.message) : error;
  }
}

/** Why a run cannot go on for now. Nothing is lost, and the same command resumes it. */
export class Halt extends Error {
  override name = 'Halt';
}

/** Why a dry run's calls fail. */
export const UNSENT_REASON = 'A dry run makes no call.';

export function messageOf(error: unknown): string {
  if (error instanceof AggregateError && error.message === '') return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}

export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error ? String(error.code) : undefined;
}

/** DuckDB passes on the system's text for a full disk, but not its code. */
export function isDiskFull(error: unknown): boolean {
  return (
    !(error instanceof UsageError) &&
    /ENOSPC|EDQUOT|EFBIG|No space left|Disk quota exceeded|File too large|The disk is full/i.test(
      messageOf(error),
    )
  );
}

const UNREADABLE_SHARD = /shards[\\/][\da-f]{32}\.parquet|ZSTD Decompression fail|TProtocolException/;

/** What to tell the user if DuckDB could not read one of the store's files. */
export function damageIn(error: unknown): string | undefined {
  const [first = ''] = messageOf(error).split('\n');
  return error instanceof UsageError || !UNREADABLE_SHARD.test(first)
    ? undefined
    : `A file of the store is missing or damaged. Run "rollmill verify", and then the pipeline. ${first}`;
}

export function diskFull(): Halt {
  return new Halt('The disk is full. Free some space.');
}

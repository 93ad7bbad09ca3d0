const MIB = 1024 * 1024;

/** The most that one row of a user's file may hold. */
export const MAX_ROW_BYTES = 16 * MIB;

/** The most that a server may send for one call. */
export const MAX_REPLY_BYTES = 8 * MIB;

/** How deep lists and objects may nest in a row. */
export const MAX_NESTING = 100;

export const inMebibytes = (bytes: number): string => `${Math.round(bytes / MIB)} MiB`;

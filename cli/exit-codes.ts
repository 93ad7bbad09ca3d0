export const EXIT = { done: 0, incomplete: 1, mistake: 2, checkFailed: 3 } as const;

// The package is pinned at 1.5.1, because 1.6.0 crashes Node 20 as it loads.
declare module 'fs-native-extensions' {
  /** Takes an exclusive lock that belongs to the open file, and so ends with its process. */
  export function tryLock(fd: number, options?: { shared?: boolean }): boolean;
  /** Exchanges two paths in one step. */
  export function swapSync(from: string, to: string): void;
}

// Preloaded into a measured process. Its peak and its CPU seconds cover all threads, DuckDB's included.
import { writeFileSync } from 'node:fs';
import { isMainThread } from 'node:worker_threads';

if (isMainThread) {
  process.on('exit', () => {
    const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
    writeFileSync(process.env.PEAK_FILE, String(maxRSS));
    if (process.env.CPU_FILE)
      writeFileSync(process.env.CPU_FILE, String((userCPUTime + systemCPUTime) / 1e6));
  });
}

import { formatCount, formatDollars, formatDuration } from '../api/messages.ts';
import type { StageProgress } from '../api/run.ts';
import { forTerminal, say, table } from './output.ts';

/** Seconds over which a rate is measured, and between plain lines in a log. */
const RATE_WINDOW = 60;
const LOG_INTERVAL = 10;

export interface Display {
  update(stages: StageProgress[]): void;
  message(text: string): void;
  close(): void;
}

const now = (): number => performance.now() / 1000;

function formatRate(perSecond: number): string {
  const [rate, unit] = perSecond < 1 ? [perSecond * 60, 'min'] : [perSecond, 's'];
  return `${rate < 10 ? rate.toFixed(1) : formatCount(rate)}/${unit}`;
}

/** Gives each stage's cells: rows, rate, time left, cost and failures. */
function meter(): (stages: StageProgress[]) => string[][] {
  const history = [{ time: now(), stages: [] as StageProgress[] }];
  return (stages) => {
    const time = now();
    history.push({ time, stages });
    while ((history[1]?.time ?? time) < time - RATE_WINDOW) history.shift();
    return stages.map(({ name, rows, total, reused, failed, cost, done }, index) => {
      const fresh = (stage: StageProgress | undefined): number => (stage ? stage.rows - stage.reused : 0);
      const rate =
        Math.max(0, rows - reused - fresh(history[0]?.stages[index])) / (time - (history[0]?.time ?? 0));
      const isMoving = !done && rate > 0;
      return [
        name,
        total === null || done ? formatCount(rows) : `${formatCount(rows)}/${formatCount(total)}`,
        isMoving ? formatRate(rate) : '-',
        done ? 'done' : isMoving && total !== null ? formatDuration(Math.max(0, total - rows) / rate) : '-',
        formatDollars(cost),
        formatCount(failed),
      ];
    });
  };
}

function plainDisplay(): Display {
  const measure = meter();
  const finished = new Set<string>();
  let nextLog = now() + 2;
  return {
    update(stages) {
      const isDue = now() >= nextLog;
      if (isDue) nextLog = now() + LOG_INTERVAL;
      for (const [index, [name = '', rows, rate, left, cost, failed]] of measure(stages).entries()) {
        const stage = stages[index] as StageProgress;
        if (finished.has(name) || !(stage.done || (isDue && (stage.rows > 0 || stages[index - 1]?.done))))
          continue;
        if (stage.done) finished.add(name);
        const pace = stage.done
          ? 'done'
          : rate === '-'
            ? 'waiting'
            : left === '-'
              ? rate
              : `${rate}, ${left} left`;
        say(`${name}: ${rows} rows, ${pace}, ${cost}, ${failed} failed`);
      }
    },
    message: say,
    close: () => undefined,
  };
}

async function liveDisplay(): Promise<Display> {
  const draw = (await import('log-update')).createLogUpdate(process.stderr, { showCursor: true });
  const measure = meter();
  return {
    update: (stages) =>
      draw(forTerminal(table(['stage', 'rows', 'rate', 'left', 'cost', 'failed'], measure(stages)))),
    message(text) {
      draw.clear();
      say(text);
    },
    close: () => draw.clear(),
  };
}

/** A table that redraws itself on a terminal, and plain lines anywhere else. */
export async function openDisplay(): Promise<Display> {
  // A terminal that was never given a size, as in some containers, has no room for the table.
  return process.stderr.rows > 0 && process.env.TERM !== 'dumb' ? liveDisplay() : plainDisplay();
}

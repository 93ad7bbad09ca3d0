import { once } from 'node:events';

/** Text from models and servers could otherwise move the cursor or retitle the window. */
export const forTerminal = (text: string): string => text.replace(/(?![\n\t])\p{Cc}/gu, ' ');

/** Results go to standard output. This waits for a slow reader, so that memory stays flat. */
export async function write(content: string | Uint8Array): Promise<void> {
  if (!process.stdout.write(content)) await once(process.stdout, 'drain');
}

export const print = (text: string): Promise<void> => write(`${forTerminal(text)}\n`);

export const printJson = (value: unknown): Promise<void> => write(`${JSON.stringify(value, null, 2)}\n`);

/** Progress and messages go to standard error. */
export function say(text: string): void {
  process.stderr.write(`${forTerminal(text)}\n`);
}

/** Lines up cells under a header. A column of numbers, amounts or rates is set flush right. */
export function table(header: string[], rows: string[][]): string {
  const lines = [header, ...rows];
  const columns = header.map((_, index) => ({
    width: lines.reduce((width, line) => Math.max(width, [...(line[index] ?? '')].length), 0),
    isNumeric: rows.every((row) =>
      /^(?:[-+]?\$?\d[\d,.]*(?:e[-+]\d+|%|\/s|\/min| s| min| h)?|NULL|-|)$/.test(row[index] ?? ''),
    ),
  }));
  const pad = (cell: string, index: number): string => {
    const { width = 0, isNumeric = false } = columns[index] ?? {};
    const gap = ' '.repeat(width - [...cell].length);
    return isNumeric ? gap + cell : cell + gap;
  };
  return lines.map((line) => line.map(pad).join('  ').trimEnd()).join('\n');
}

import { spawn } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { query, type RunOptions, run } from 'rollmill';
import { onTestFinished } from 'vitest';

export const ROOT = fileURLToPath(new URL('../../', import.meta.url));
export const CLI = join(ROOT, 'dist/cli/main.js');

export const jsonl = (rows: object[]) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');

/** Question i is "What is i + 1?". */
export const questions = (count: number) =>
  Array.from({ length: count }, (_, index) => ({
    question: `What is ${index} + 1?`,
    answer: String(index + 1),
  }));

export function start(command: string, args: string[], cwd: string, env: NodeJS.ProcessEnv = {}) {
  const child = spawn(command, args, { cwd, env: { ...process.env, ...env } });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  }
  const ended = new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve) =>
    child.on('close', (code) => resolve({ code, ...output })),
  );
  onTestFinished(() => void child.kill('SIGKILL'));
  return { child, output, ended };
}

/** A user's folder, removed when the test ends. Objects are written as JSON, which is also YAML. */
export class Project {
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), 'rollmill-test-')));

  constructor(files: Record<string, string | Uint8Array | object> = {}) {
    onTestFinished(() => rmSync(this.folder, { recursive: true, force: true }));
    for (const [name, content] of Object.entries(files)) this.write(name, content);
  }

  path(...parts: string[]) {
    return join(this.folder, ...parts);
  }

  write(name: string, content: string | Uint8Array | object) {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    const isData = typeof content === 'string' || content instanceof Uint8Array;
    writeFileSync(this.path(name), isData ? content : JSON.stringify(content, null, 2));
  }

  read(name: string) {
    return readFileSync(this.path(name), 'utf8');
  }

  has(name: string) {
    return existsSync(this.path(name));
  }

  remove(name: string) {
    rmSync(this.path(name), { recursive: true });
  }

  /** Runs pipeline.yaml through the library. */
  run(options: RunOptions = {}) {
    return run(this.path('pipeline.yaml'), { store: this.path('.rollmill'), ...options });
  }

  sql(text: string, runId?: string) {
    return query<Record<string, unknown>>(text, { store: this.path('.rollmill'), run: runId });
  }

  /** The first column of every row. */
  async column(text: string, runId?: string) {
    return (await this.sql(text, runId)).map((row) => Object.values(row)[0]);
  }

  start(args: string[], env?: NodeJS.ProcessEnv) {
    return start(process.execPath, [CLI, ...args], this.folder, env);
  }

  cli(args: string[], env?: NodeJS.ProcessEnv) {
    return this.start(args, env).ended;
  }
}

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, type TestContext } from 'vitest';
import { need } from './environment.ts';
import { type Project, ROOT, start } from './project.ts';

export function python(context: TestContext) {
  const path = process.env.ROLLMILL_PYTHON;
  const found = path && existsSync(path) ? path : undefined;
  return need(context, found, 'ROLLMILL_PYTHON, a Python with test/python/requirements.txt');
}

/** Runs a script of test/python in a project's folder, and gives the JSON that it prints. */
export async function runPython(context: TestContext, project: Project, script: string, args: string[]) {
  const env = { HF_HOME: project.path('.hf'), HF_HUB_OFFLINE: '1' };
  const ended = await start(
    python(context),
    [join(ROOT, 'test/python', script), ...args],
    project.folder,
    env,
  ).ended;
  expect(ended.code, ended.stderr).toBe(0);
  return JSON.parse(ended.stdout);
}

import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execute } from './command.mjs';
import { CACHE, inProject } from './paths.mjs';

/** Both ways compile the bytecode, so that no peer pays for that in its start-up. */
async function install(folder, python, requirements) {
  await rm(folder, { recursive: true, force: true });
  if (spawnSync('uv', ['--version']).status === 0) {
    await execute(['uv', 'venv', '--python', 'python3', folder]);
    await execute(['uv', 'pip', 'install', '--compile-bytecode', '--python', python, '-r', requirements]);
  } else {
    await execute(['python3', '-m', 'venv', folder]);
    await execute([python, '-m', 'pip', 'install', '-r', requirements]);
  }
}

/** The command that starts a peer's driver. Its environment is made on first use and when its pins change. */
export async function openPeer(name, driver = name) {
  const folder = join(CACHE, name);
  const python = join(folder, 'bin/python');
  const requirements = inProject('bench/requirements', `${name}.txt`);
  const receipt = join(folder, 'installed.txt');
  const pins = await readFile(requirements, 'utf8');
  if (!existsSync(receipt) || (await readFile(receipt, 'utf8')) !== pins) {
    console.error(`Installing ${name} into ${folder}`);
    await install(folder, python, requirements);
    await writeFile(receipt, pins);
  }
  const [, version] = pins.match(new RegExp(`${name}==(.+)`));
  const { stdout: pythonVersion } = await execute([python, '--version']);
  return {
    command: [python, inProject('bench/contestants', `run_${driver.replace('-', '_')}.py`)],
    version: `${version} (${pythonVersion.trim()})`,
  };
}

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { contest, execute } from './support/command.mjs';
import { figure, spread, table, times } from './support/markdown.mjs';
import { inProject, withFolder } from './support/paths.mjs';
import { openPeer } from './support/peers.mjs';
import { inTurns, median } from './support/repeat.mjs';

const PLAYERS = [2, 4, 5];
const SECONDS = 1.5;

/** The package installs its compiled engine with a C header, so a driver can call it with no Python between. */
async function buildDriver(folder) {
  // Its build file asks for an older CMake than current ones accept by default.
  process.env.CMAKE_POLICY_VERSION_MINIMUM ??= '3.5';
  const { command, version } = await openPeer('hanabi-learning-environment');
  const locate = 'import hanabi_learning_environment as h; print(h.__path__[0])';
  const home = (await execute([command[0], '-c', locate])).stdout.trim();
  const driver = join(folder, 'driver');
  const source = inProject('bench/contestants/run_hanabi.cc');
  await execute([
    'c++',
    '-O2',
    source,
    `-I${home}`,
    `-L${home}`,
    '-lpyhanabi',
    `-Wl,-rpath,${home}`,
    '-o',
    driver,
  ]);
  return { driver, version: version.split(' ')[0] };
}

async function race(folder, driver, players, repeat) {
  const play = (command) => async () =>
    JSON.parse((await contest([...command, players, SECONDS], folder)).stdout);
  const [ours, theirs] = await inTurns(repeat, [
    play([process.execPath, inProject('bench/contestants/play-hanabi.mjs')]),
    play([driver]),
  ]);
  const lengths = ours[0].movesPerGame / theirs[0].movesPerGame;
  assert.ok(Math.abs(lengths - 1) < 0.02, 'Random games must be as long on both engines.');
  const [ourRates, theirRates] = [ours, theirs].map((runs) => runs.map((run) => run.rate));
  return { players, ourRates, theirRates, ratio: median(ourRates) / median(theirRates) };
}

export default function hanabiEngine({ repeat = 3 }) {
  return withFolder(async (folder) => {
    const { driver, version } = await buildDriver(folder);
    const races = [];
    for (const players of PLAYERS) races.push(await race(folder, driver, players, repeat));
    return {
      method: `Random play, with the deal and a list of legal moves at each turn, for ${SECONDS} CPU seconds from a cold start. The peer is the C++ library of hanabi-learning-environment ${version}, built with -O2 and called from C++ through its C header. Median of ${repeat}.`,
      results: table(
        ['Players', 'rollmill, moves/s', 'Peer, moves/s', 'Ratio'],
        races.map(({ players, ourRates, theirRates, ratio }) => [
          players,
          spread(ourRates, figure),
          spread(theirRates, figure),
          times(ratio),
        ]),
      ),
      targets: races.map(({ players, ratio }) => ({
        name: `${players} players, to the C++ engine`,
        value: ratio,
        atLeast: 5,
      })),
    };
  });
}

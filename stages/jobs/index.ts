import { compute } from './compute.ts';
import { episode } from './episode.ts';
import { generate } from './generate.ts';
import { play } from './play.ts';
import { read } from './read.ts';
import { replay } from './replay.ts';
import { score } from './score.ts';
import { userRow } from './user-row.ts';

/** All that runs in a worker. Each takes the code, the setup that its items share, and one item. */
export const JOBS = { generate, read, play, episode, replay, score, userRow, compute };

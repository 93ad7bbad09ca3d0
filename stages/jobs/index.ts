import { episode } from './episode.ts';
import { play } from './play.ts';
import { generate, read } from './problems.ts';
import { replay } from './replay.ts';
import { score } from './score.ts';
import { userRow } from './user-row.ts';

/** All that runs in a worker. Each takes the code, the setup that its items share, and one item. */
export const JOBS = { generate, read, play, episode, replay, score, userRow };

import { atSetting, settingError } from '../../schemas/errors.ts';
import { episodicOrigins } from '../shape.ts';
import type { Shape, StageContext } from '../stage.ts';
import { episodePlay, occupantOf } from './episodes.ts';
import { openPlayer, type Play, type Player, type ProblemRow, type Settings } from './player.ts';
import { replyPlay } from './replies.ts';

/** One of a stage's models, with how it plays each kind of task that the stage is given. */
export interface Entrant {
  player: Player;
  plays: Play[];
  playFor(origin: string): Play;
  /** The row that each of a problem's samples is made from. */
  samples(rows: [ProblemRow, ...ProblemRow[]]): ProblemRow[];
}

async function openPartners(settings: Settings, shape: Shape, context: StageContext): Promise<Player[]> {
  const origins = episodicOrigins(shape);
  const partners: Player[] = [];
  for (const name of settings.partners) {
    if (Object.keys(origins).length === 0)
      throw settingError([], 'Its tasks take one reply, and have no seats. Remove it.');
    const partner = await openPlayer(name, settings, context);
    if (!partner) throw settingError([], `"${name}" is not to be had, and its seat cannot stay empty.`);
    occupantOf(partner, origins);
    partners.push(partner);
  }
  return partners;
}

function entrantOf(
  player: Player,
  partners: Player[],
  settings: Settings,
  shape: Shape,
  context: StageContext,
): Entrant {
  if (
    player.provider === 'scripted' &&
    context.inputs.some((input) => Object.keys(input.origins).length === 0)
  ) {
    throw settingError([], `"${player.name}" is scripted, and single turns belong to no task. Give a model.`);
  }
  const episodic = episodicOrigins(shape);
  const origins = Object.fromEntries(
    Object.entries(shape.origins).filter(([name]) => !Object.hasOwn(episodic, name)),
  );
  const episodes =
    Object.keys(episodic).length > 0 ? episodePlay(player, partners, settings, episodic, context) : undefined;
  const replies = replyPlay(player, settings, { ...shape, origins }, context);
  return {
    player,
    plays: episodes ? [replies, episodes] : [replies],
    playFor: (origin) => (episodes && Object.hasOwn(episodic, origin) ? episodes : replies),
    samples(rows) {
      if (player.provider !== 'column') return Array.from({ length: settings.samples }, () => rows[0]);
      // Each row that repeats a problem holds one more reply to it.
      return shape.kind === 'problems' ? rows : rows.slice(0, 1);
    },
  };
}

export async function planLineup(
  settings: Settings,
  shape: Shape,
  context: StageContext,
): Promise<Entrant[]> {
  const partners = await atSetting(['partners'], () => openPartners(settings, shape, context));
  return atSetting(['model'], async () => {
    const entrants: Entrant[] = [];
    for (const name of settings.model) {
      const player = await openPlayer(name, settings, context);
      if (player) entrants.push(entrantOf(player, partners, settings, shape, context));
    }
    if (entrants.length === 0) throw settingError([], 'None of its models is to be had.');
    return entrants;
  });
}

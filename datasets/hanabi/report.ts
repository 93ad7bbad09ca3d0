import type { ReportSection } from '../../schemas/manifest.ts';
import { NOTHING_KNOWN } from './deduction.ts';

const REGRET_NOTE =
  'Regret is the points by which the chosen move trails the best, by the rollouts. A reply with no legal move counts as the worst move.';
const HANDS = 'map(varchar, map(varchar, varchar))';

const REGRET = `with picks as (
  select stage, model, provider, criteria, error_type,
    (data -> '$.position.moves[*].mean')::double[] as means,
    error_type in ('unreadable_reply', 'no_action', 'illegal_action') as is_invalid,
    try_cast(extracted as bigint) as action
  from results where task = 'hanabi' and reward is not null)
select stage, model, provider,
  avg(list_max(means) - if(is_invalid, list_min(means), means[action + 1])) as regret,
  avg(criteria['move']) as move, avg(coalesce(is_invalid, false)::int) as invalid_share, count(*) as replies
from picks group by all order by stage, regret, model`;

const DEDUCTION = `with scored as (select * from results where task = 'hanabi' and reward is not null),
hands as (
  select stage, problem_id, (data -> '$.position.lastDeduction')::${HANDS} as earlier,
    unnest(map_entries((data -> '$.deduction')::${HANDS})) as hand
  from (select distinct on (stage, problem_id) stage, problem_id, data from scored)),
cards as (select *, unnest(map_entries(hand.value)) as card from hands),
baselines as (
  select stage, problem_id, avg((known = '${NOTHING_KNOWN}')::int) as nothing_known,
    avg((known is not distinct from if(earlier is null, '${NOTHING_KNOWN}', earlier[hand.key][card.key]))::int) as repeat_last
  from (select *, regexp_replace(card.value, '\\s', '', 'g') as known from cards) group by all)
select stage, model, provider, avg(criteria['deduction']) as accuracy,
  avg(nothing_known) as nothing_known, avg(repeat_last) as repeat_last_block
from scored join baselines using (stage, problem_id) group by all order by stage, accuracy desc, model`;

export const POSITION_SECTIONS: ReportSection[] = [
  {
    title: 'Hanabi: regret',
    note: `${REGRET_NOTE} Loaded rows have no points.`,
    sql: REGRET,
    bars: ['regret'],
  },
  {
    title: 'Hanabi: deduction accuracy',
    note: 'The share of cards matched, beside what two trivial replies earn on the same positions.',
    sql: DEDUCTION,
    bars: ['accuracy'],
  },
];

const GAMES = `with games as (
  select stage, rollout_id, avg((info ->> 'regret')::double) filter (not partner) as regret,
    avg((invalid is not null)::int) filter (not partner) as invalid_share, count(*) as turns
  from steps where task = 'hanabi-game' group by all)
select stage, model, provider, count(*) as games, avg(25 * criteria['score']) as score,
  avg(regret) as regret, avg(criteria['deduction']) as deduction, avg(invalid_share) as invalid_share, avg(turns) as turns
from results join games using (stage, rollout_id) where reward is not null
group by all order by stage, score desc, model`;

export const GAME_SECTIONS: ReportSection[] = [
  {
    title: 'Hanabi: whole games',
    note: `The score is out of 25, and 0 once the third life is lost. ${REGRET_NOTE}`,
    sql: GAMES,
    bars: ['score'],
  },
];

import type { Manifest, StageRecord } from '../../../schemas/manifest.ts';
import { columnsFor, EPISODE_COLUMNS, type Result, type Step } from '../../../schemas/rows.ts';
import { shardRelation } from '../../../store/shards.ts';
import { emptyRelation } from '../../../store/sql.ts';
import { queryRun, type Workspace } from '../../query.ts';
import { type Choice, inList, KIND_SQL, type Kind } from './choose.ts';

/** A text that may have lost its middle, and how many characters it had. */
export interface Clipped {
  ends: string | null;
  length: number | null;
}

export const MAX_CHARACTERS = 8000;
/** A longer list loses its middle. */
const MAX_STEPS = 120;
const MAX_MESSAGES = 20;

type Texts<Names extends string> = Record<Names, Clipped>;

export type Turn = Pick<
  Step,
  'seat' | 'model' | 'provider' | 'partner' | 'status' | 'reward' | 'terminated' | 'truncated'
> &
  Texts<'observation' | 'reply' | 'reasoning' | 'action' | 'invalid'> & {
    step: number;
    turn_reward: number | null;
    error_type: string | null;
  };

export type Sample = Pick<
  Result,
  | 'task'
  | 'problem_id'
  | 'difficulty'
  | 'model'
  | 'provider'
  | 'sample'
  | 'status'
  | 'reward'
  | 'criteria'
  | 'correct'
  | 'error_type'
  | 'output_tokens'
> &
  Texts<
    'system' | 'answer' | 'reply' | 'reasoning' | 'tool_calls' | 'extracted' | 'error' | 'judge_explanation'
  > & {
    stage: string;
    /** Null for a problem that has no replies. */
    rollout_id: string | null;
    /** All the rollouts of its problem, shown or not. */
    siblings: number;
    kind: Kind;
    messages: { role: string; content: Clipped }[];
    message_count: number;
    turns: Turn[] | null;
    turn_count: number | null;
    isEarlier?: boolean;
  };

const clipped = (text: string): string =>
  `{'ends': if(length(${text}) > ${MAX_CHARACTERS}, left(${text}, ${MAX_CHARACTERS / 2}) || right(${text}, ${MAX_CHARACTERS / 2}), ${text}), 'length': length(${text})}`;

const bothEnds = (list: string, most: number): string =>
  `list_filter(range(1, len(${list}) + 1), lambda i: i <= ${most / 2} or i > len(${list}) - ${most / 2})`;

const TURNS = `list_transform(${bothEnds('episode', MAX_STEPS)}, lambda i: {'step': i - 1,
  ${['seat', 'model', 'provider', 'partner', 'status', 'reward', 'terminated', 'truncated'].map((name) => `'${name}': episode[i].${name}`)},
  ${['observation', 'reply', 'reasoning', 'action', 'invalid'].map((name) => `'${name}': ${clipped(`episode[i].${name}::varchar`)}`)},
  'turn_reward': step_scores[i].reward, 'error_type': left(step_scores[i].error_type, 200)})`;

const SHOWN = `stage, task, problem_id, rollout_id, difficulty, model, provider, sample, status, reward, criteria, correct,
  left(error_type, 200) as error_type, output_tokens,
  ${['system', 'answer', 'reply', 'reasoning', 'tool_calls', 'extracted', 'error', 'judge_explanation'].map((name) => `${clipped(`${name}::varchar`)} as ${name}`)},
  list_transform(${bothEnds('messages', MAX_MESSAGES)}, lambda i: {'role': messages[i].role, 'content': ${clipped('messages[i].content')}}) as messages,
  len(messages) as message_count, ${TURNS} as turns, len(episode) as turn_count`;

/** Whatever a view lacks reads as null. */
const widened = (view: string, where: string): string =>
  `(select * from ${view} where ${where} union all by name from ${emptyRelation({ ...columnsFor('results'), ...EPISODE_COLUMNS, tool_calls: 'JSON' })})`;

export interface Wanted {
  view: Choice['view'];
  problems: string[];
  /** Only these models, or else all. */
  models?: string[];
  /** Models whose samples come first, where not all fit. */
  favoured?: string[];
  /** Samples for each problem, of which an episode counts as several. */
  most: number;
}

const EPISODE_WEIGHT = 6;

/** The run, less the shards that hold none of the problems. DuckDB would unpack their replies before it looked. */
async function narrowed(
  { store, database }: Workspace,
  run: Manifest,
  { view, problems }: Wanted,
): Promise<Manifest> {
  const stages: StageRecord[] = [];
  for (const stage of run.stages.filter((one) => one.view === view && one.shards.length > 0)) {
    const sql = `select distinct parse_filename(filename, true) from ${shardRelation(store, stage.shards, stage.columns)} where problem_id in ${inList(problems)}`;
    const files = (await database.session((session) => session.values(sql))).flat();
    stages.push({ ...stage, shards: stage.shards.filter(({ file }) => files.includes(file)) });
  }
  return { ...run, stages };
}

/** Where a problem has too many samples, each model and each outcome gets a turn, with failures first. */
export async function readSamples(workspace: Workspace, run: Manifest, wanted: Wanted): Promise<Sample[]> {
  const { view, problems, models, favoured = [], most } = wanted;
  if (problems.length === 0) return [];
  const rows = widened(
    view,
    `problem_id in ${inList(problems)}${models ? ` and model in ${inList(models)}` : ''}`,
  );
  const isFavoured = favoured.length > 0 ? `model in ${inList(favoured)}` : 'model is null';
  const key = "concat_ws(' ', stage, problem_id, rollout_id) as _key";
  // Samples are picked before any text is read, since a problem can have thousands.
  const sql = `with found as (
  select ${key}, problem_id, stage, model, provider, sample, status, reward, correct, error_type, rollout_id,
    len(episode) > 0 as is_episode from ${rows}),
alike as (select *, count(rollout_id) over (partition by problem_id) as siblings,
  row_number() over (partition by problem_id, stage, model, status, correct, error_type order by reward, sample) as among_alike from found),
ranked as (select *,
  row_number() over (partition by problem_id, stage, model order by among_alike, reward nulls first, sample) as of_model from alike),
picked as (
  select _key, siblings, kind from ranked
  join (select problem_id, ${KIND_SQL[view]} as kind from found group by problem_id) using (problem_id)
  qualify row_number() over (partition by problem_id order by of_model, reward is not null, ${isFavoured} desc, provider = 'scripted', model, stage)
    <= if(is_episode, ${Math.ceil(most / EPISODE_WEIGHT)}, ${most}))
select ${SHOWN}, picked.siblings, picked.kind from (select *, ${key} from ${rows}) join picked using (_key)
order by problem_id, provider = 'scripted', model, stage, sample`;
  return queryRun<Sample>(workspace, await narrowed(workspace, run, wanted), sql);
}

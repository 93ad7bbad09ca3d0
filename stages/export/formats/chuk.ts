// The lines of chuk-gym-core's exporter and tracer. A field that it would leave out is null here.
import type { Columns } from '../../../schemas/columns.ts';
import { LEVELS } from '../../../schemas/difficulty.ts';
import { settingError } from '../../../schemas/errors.ts';
import { GUIDE_COLUMNS } from '../../../schemas/trace.ts';
import { quoteText } from '../../../store/sql.ts';
import type { Faults } from '../faults.ts';
import { noRoomForTools, usesTools } from '../tools.ts';
import { UNITS, type Unit } from '../units.ts';
import { type Format, promptText } from './format.ts';

const LEVEL = `[${LEVELS.map(quoteText).join(', ')}][difficulty]`;
const METADATA = `{'id': problem_id, 'domain': task, 'difficulty': ${LEVEL}, 'seed': ordinal} as metadata`;
const PROMPT = promptText('_prompt');

const traced: Unit = { ...UNITS.prompt, keeps: [...UNITS.prompt.keeps, 'difficulty', 'trace'] };

/** A user's own column may have that name. */
const traceIn = (columns: Columns): string =>
  columns.trace === GUIDE_COLUMNS.trace ? 'trace' : `null::${GUIDE_COLUMNS.trace}`;

const prose = (columns: Columns): string =>
  `nullif(array_to_string(list_transform(${traceIn(columns)}, lambda _s, _n: 'Step ' || _n || ': ' || _s.explanation), chr(10)), '')`;

const solution = (columns: Columns, label: string): string =>
  `concat_ws(chr(10) || chr(10), ${prose(columns)}, '${label}: ' || answer)`;

const forTraining = {
  needs: 'problems',
  unit: traced,
  faults: (columns: Columns): Faults => [
    ['answer is null', 'the problem has no answer'],
    ...(usesTools(columns) ? noRoomForTools('_prompt') : []),
  ],
} as const;

/** An episode's summary. Tasks that are not solved by moves have only part of it. */
function summaryOf(
  columns: Columns,
): Record<'status' | 'moves' | 'invalid' | 'hints' | 'optimal' | 'efficiency', string> {
  if (!columns.episode)
    throw settingError(
      [],
      'This format needs episodes, and these rows are single replies. Give their task "options: { interactive: true }".',
    );
  const own = (name: string, otherwise: string): string =>
    columns.optimal_steps ? `coalesce(${name}, ${otherwise})` : otherwise;
  const steps = (condition: string): string =>
    `len([1 for _s in episode if not _s.partner and _s.invalid ${condition}])`;
  return {
    status: own(
      'outcome',
      "case when episode[-1].truncated then 'timeout' when coalesce(correct, reward >= 0.5) then 'solved' else 'failed' end",
    ),
    moves: own('steps_taken', steps('is null')),
    invalid: own('invalid_actions', steps('is not null')),
    hints: own('hints_used', '0::bigint'),
    optimal: own('optimal_steps', 'null::bigint'),
    efficiency: own('efficiency', '0::double'),
  };
}

const ofEpisodes = (yields?: string): Unit => ({
  ...UNITS.row,
  judge: (rows) =>
    `select *, case when episode is null then 'no episode' when reward is null then 'unscored' end as _reason, true as _leads from ${rows}`,
  yields,
});

const EVENT_FIELDS = {
  env_id: 'varchar',
  seed: 'bigint',
  difficulty: 'varchar',
  prompt: 'varchar',
  state: 'varchar',
  action: 'varchar',
  success: 'boolean',
  reward: 'double',
  hint: 'varchar',
  hints_remaining: 'bigint',
  status: 'varchar',
  moves: 'bigint',
  invalid_moves: 'bigint',
  hints_used: 'bigint',
  wall_time_ms: 'bigint',
  optimal_steps: 'bigint',
  efficiency: 'double',
  final_answer: 'varchar',
};

/** Every event has all the fields, so that a file has one type. Rows hold no times, so `ts` is null. */
function event(type: string, fields: Partial<Record<keyof typeof EVENT_FIELDS, string>>): string {
  const all = Object.entries(EVENT_FIELDS).map(
    ([name, kind]) => `'${name}': (${fields[name as keyof typeof fields] ?? 'null'})::${kind}`,
  );
  return `{'type': '${type}', 'id': rollout_id, 'ts': null::bigint, ${all.join(', ')}}`;
}

function events(columns: Columns): string {
  const { status, moves, invalid, hints, optimal, efficiency } = summaryOf(columns);
  const start = event('episode_start', {
    env_id: "task || '.v1'",
    seed: 'ordinal',
    difficulty: LEVEL,
    prompt: promptText('messages'),
  });
  const info = (field: string): string => `step_scores[_n].info ->> '${field}'`;
  const success = "_s.invalid is null and step_scores[_n].error_type is distinct from 'invalid_move'";
  const acted = `case when (${info('hint')}) is null then ${event('action', { action: '_s.action', success, reward: '_s.reward' })}
    else ${event('hint', { hint: info('hint'), hints_remaining: info('hints_left') })} end`;
  const steps = `flatten(list_transform(episode, lambda _s, _n: [${event('observation', { state: '_s.observation' })}, ${acted}]))`;
  const end = event('episode_end', {
    status,
    moves,
    invalid_moves: invalid,
    hints_used: hints,
    optimal_steps: optimal,
    efficiency,
    final_answer: 'extracted',
  });
  return `unnest([${start}] || ${steps} || [${end}], recursive := true)`;
}

export const CHUK_FORMATS = {
  'chuk-problem': {
    summary: 'Each row is a problem, with its `gold_answer` and the `trace` that solves it.',
    needs: 'problems',
    unit: traced,
    select({ columns }) {
      const trace = traceIn(columns);
      const step = `{'index': _n - 1, 'operation': _s.operation, 'before': _s.before, 'after': _s.after, 'value': _s.value, 'rule': _s.rule, 'explanation': _s.explanation}`;
      return `'problem' as type, problem_id as id, task as domain, ${LEVEL} as difficulty, ordinal as seed, ${PROMPT} as prompt,
        answer as gold_answer, (${trace})[1].before as initial_state, list_transform(${trace}, lambda _s, _n: ${step}) as trace, len(${trace}) as optimal_steps`;
    },
  },
  'chuk-qa': {
    summary: 'Each row is a `question`, its `answer`, and in `steps` the way to it.',
    ...forTraining,
    select: ({ columns }) =>
      `'training_qa' as type, ${PROMPT} as question, answer, ${prose(columns)} as steps, ${METADATA}`,
  },
  'chuk-chat': {
    summary: 'Each row is a problem and its worked solution, in `messages`.',
    ...forTraining,
    select: ({ columns }) =>
      `'training_chat' as type, [{'role': 'user', 'content': ${PROMPT}}, {'role': 'assistant', 'content': ${solution(columns, 'Final answer')}}] as messages, ${METADATA}`,
  },
  'chuk-instruct': {
    summary: 'Each row is a problem, in `instruction`, and its worked solution, in `output`.',
    ...forTraining,
    select: ({ columns }) =>
      `'training_instruct' as type, ${PROMPT} as instruction, '' as input, ${solution(columns, 'Answer')} as output, ${METADATA}`,
  },
  'chuk-episode': {
    summary: 'Each row is an episode, with its counts and its `trajectory`.',
    needs: 'results',
    unit: ofEpisodes(),
    select({ columns }) {
      const { status, moves, invalid, hints, optimal, efficiency } = summaryOf(columns);
      const step = `{'t': _n - 1, 'action': _s.action::varchar, 'reward': _s.reward, 'teacher_steps': []::varchar[]}`;
      return `'episode' as type, rollout_id as episode_id, task || '.v1' as env_id, task as domain, ${LEVEL} as difficulty, ordinal as seed,
        ${promptText('messages')} as prompt, ${status} as status, coalesce(correct, ${status} = 'solved') as success, ${moves} as steps_taken,
        ${invalid} as invalid_actions, ${hints} as hints_used, ${efficiency} as efficiency_score, null::bigint as wall_time_ms,
        ${optimal} as optimal_steps, answer as gold_answer, extracted as final_answer, list_transform(episode, lambda _s, _n: ${step}) as trajectory`;
    },
  },
  'chuk-events': {
    summary: 'Each row is an event of an episode: its start, an observation, an action, a hint or its end.',
    needs: 'results',
    unit: ofEpisodes('2 * len(episode) + 2'),
    select: ({ columns }) => events(columns),
  },
} satisfies Record<string, Format>;

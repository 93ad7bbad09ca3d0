import { quoteName } from '../../schemas/columns.ts';
import { atSetting, settingError } from '../../schemas/errors.ts';
import { unknownName } from '../../schemas/names.ts';
import type { ReportSection } from '../../schemas/report.ts';
import type { RoundsSettings } from '../../schemas/rounds.ts';
import { describeQuery } from '../../stages/shape.ts';
import type { SourceStage, StageContext } from '../../stages/stage.ts';
import { quoteText } from '../../store/sql.ts';
import type { StageRun } from '../stage-run.ts';
import { curriculumRule, type Rule, steeringRule, targetRule } from './rules.ts';

const DEFAULT_SIZE = 50;
const SOLVED = 'coalesce(correct, reward >= 1)';

/** The stage whose rows are the attempts, with SQL that gives them from its rows. */
interface Feedback {
  run: StageRun;
  attempts(rows: string): string;
}

/** A source's rounds, checked against the graph. */
export interface Loop {
  /** The most problems in a round. */
  size: number;
  rules: Rule[];
  /** The stages that a round waits for. */
  path: StageRun[];
  feedback: Feedback | undefined;
  until: { run: StageRun; rows: number } | undefined;
}

const feeds = (source: StageRun, run: StageRun): boolean =>
  run.inputs.some((input) => input === source || feeds(source, input));

/** The stages after `source`, up to `last`. */
function pathTo(source: StageRun, last: StageRun, runs: readonly StageRun[]): StageRun[] {
  const path = runs.filter((run) => feeds(source, run) && (run === last || feeds(run, last)));
  const whole = path.find(({ stage }) => stage.mode !== 'each');
  if (!whole) return path;
  throw settingError(
    [],
    `"${whole.record.name}" needs all its rows at once, so it runs after the last round. Leave dedupe, caps, mixes, decontamination and SQL to a later stage.`,
  );
}

function laterStage(name: string, source: StageRun, runs: readonly StageRun[]): StageRun {
  const later = runs.filter((run) => feeds(source, run));
  const found = later.find(({ record }) => record.name === name);
  if (found) return found;
  const names = later.map(({ record }) => record.name);
  throw settingError([], `It must come after "${source.record.name}". ${unknownName('stage', name, names)}`);
}

function scoreStage({ from }: RoundsSettings, source: StageRun, runs: readonly StageRun[]): StageRun {
  const [only, second] = runs.filter((run) => run.record.view === 'results' && feeds(source, run));
  if (from === undefined && (!only || second))
    throw settingError(
      [],
      only ? 'Several stages score these problems. Name one.' : 'No stage scores these problems. Add one.',
    );
  const run = from === undefined ? (only as StageRun) : laterStage(from, source, runs);
  if (run.record.kind !== 'results' || !('round' in run.record.columns))
    throw settingError([], `"${from}" holds no scores of these problems. Name a score stage.`);
  return run;
}

async function feedbackOf(
  settings: RoundsSettings,
  source: StageRun,
  runs: readonly StageRun[],
  context: StageContext,
): Promise<Feedback> {
  const run = await atSetting(['from'], () => scoreStage(settings, source, runs));
  const { model, solved = SOLVED } = settings;
  const rollouts = pathTo(source, run, runs).filter(({ record }) => record.use === 'rollout');
  const players = [...new Set(rollouts.at(-1)?.declared.settings.model)];
  if (model === undefined ? players.length > 1 : !players.includes(model)) {
    const remedy =
      model === undefined
        ? `Name the one whose results steer: ${players.join(', ')}.`
        : unknownName('model', model, players);
    throw settingError(['model'], remedy);
  }
  const kind = 'kind' in source.record.columns ? 'kind' : 'null';
  const whose = model === undefined ? '' : ` and model = ${quoteText(model)}`;
  const attempts = (rows: string): string =>
    `select round, difficulty, ${kind} as kind, coalesce(${solved}\n, false) as solved from ${rows} where reward is not null${whose}`;
  const columns = await atSetting(['solved'], () =>
    describeQuery(context, (empty) => attempts(empty(run.record.columns))),
  );
  if (columns.solved !== 'BOOLEAN')
    throw settingError(['solved'], 'Give a condition, as in "reward >= 0.5".');
  return { run, attempts };
}

function sectionsOf(source: StageRun, { run, attempts }: Feedback, steers: boolean): ReportSection[] {
  const { name } = source.record;
  const rows = attempts(
    `(select * from stage.${quoteName(run.record.name)} where origin = ${quoteText(name)})`,
  );
  const byRound: ReportSection = {
    title: `Rounds of "${name}"`,
    sql: `select round, avg(difficulty) as level, avg(solved::int) as solve_rate\nfrom (${rows})\ngroup by round order by round`,
    line: { x: 'round', y: ['level', 'solve_rate'] },
  };
  const byKind: ReportSection = {
    title: `Kinds of problem in "${name}"`,
    sql: `select round, kind, count(*) / sum(count(*)) over (partition by round) as share, avg(solved::int) as solve_rate\nfrom (${rows})\ngroup by round, kind order by round, kind`,
    line: { x: 'round', y: ['share', 'solve_rate'], by: 'kind' },
  };
  return steers ? [byRound, byKind] : [byRound];
}

function untilStage(name: string, source: StageRun, runs: readonly StageRun[]): StageRun {
  const run = laterStage(name, source, runs);
  if (run.declared.kind !== 'select' && run.declared.kind !== 'user')
    throw settingError(
      [],
      `"${name}" is no filter. Name a stage such as { use: select, from: ${name}, where: reward >= 1 }.`,
    );
  pathTo(source, run, runs);
  return run;
}

/** Call it once every stage is planned. */
export async function planLoop(
  settings: RoundsSettings,
  source: StageRun,
  runs: readonly StageRun[],
  context: StageContext,
): Promise<Loop> {
  const { curriculum, steer = false, until: target } = settings;
  const { difficulty = [], kinds = {} } = (source.stage as SourceStage).mix ?? {};
  const feedback = curriculum || steer ? await feedbackOf(settings, source, runs, context) : undefined;
  const until = target && {
    rows: target.rows,
    run: await atSetting(['until', 'stage'], () => untilStage(target.stage, source, runs)),
  };
  const ends = [feedback?.run, until?.run].filter((run) => run !== undefined);
  const path = [...new Set(ends.flatMap((last) => pathTo(source, last, runs)))];
  if (until && feedback && (until.run === feedback.run || feeds(until.run, feedback.run)))
    throw settingError(['from'], `Name a stage before "${target?.stage}", which holds only rows that pass.`);

  const rules: Rule[] = [];
  if (curriculum) {
    if (!difficulty.includes(1))
      throw settingError(
        ['curriculum'],
        'It starts at the stage\'s "difficulty". Give one level there, and no mix.',
      );
    rules.push(curriculumRule(curriculum, difficulty.indexOf(1) + 1));
  }
  if (steer) {
    if (Object.keys(kinds).length < 2)
      throw settingError(['steer'], 'The task has no kinds of problem to choose among. Remove it.');
    rules.push(steeringRule(kinds));
  }
  if (until) {
    const fanOuts = pathTo(source, until.run, runs).map(
      ({ stage }) => ('fanOut' in stage && stage.fanOut) || 1,
    );
    rules.push(
      targetRule(
        until.rows,
        fanOuts.reduce((product, fanOut) => product * fanOut, 1),
      ),
    );
  }
  if (feedback) source.record.sections = sectionsOf(source, feedback, steer);
  return { size: settings.size ?? (feedback ? DEFAULT_SIZE : Infinity), rules, path, feedback, until };
}

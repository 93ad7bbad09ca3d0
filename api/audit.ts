import { TASK_NAMES } from '../datasets/index.ts';
import { loadTask } from '../pipelines/code/load-code.ts';
import { Pool } from '../pipelines/workers/pool.ts';
import { LEVELS } from '../schemas/difficulty.ts';
import { UsageError } from '../schemas/errors.ts';
import type { Options } from '../schemas/options.ts';
import { DEFAULT_ROW_TIMEOUT } from '../schemas/pipeline.ts';
import { writtenReply } from '../schemas/reasoning.ts';
import type { Played } from '../schemas/score.ts';
import { policyNames } from '../schemas/task.ts';
import { traceProse } from '../schemas/trace.ts';
import type { ProblemContent } from '../stages/jobs/problems.ts';
import type { Workers } from '../stages/jobs/workers.ts';
import { Scorer, wasDeclined } from '../stages/score/scorer.ts';
import { TaskSetup } from '../stages/task-setup.ts';
import { type AuditPlayer, auditPlayers, playAll } from './audit-players.ts';
import { type LendingOptions, LentModels, NoLender } from './lent-models.ts';
import { sampleProblems } from './sample-problems.ts';

/** Sums of weights are floats. */
const SLACK = 1e-9;
const COUNT = 50;

export interface AuditOptions extends LendingOptions {
  options?: Options;
  /** Problems at each level. */
  count?: number;
}

export interface AuditFinding {
  task: string;
  player: string;
  claim: string;
  /** The player's mean reward. */
  reward: number | null;
  verdict: 'holds' | 'fails' | 'unchecked';
  detail?: string;
}

/**
 * Each player's mean reward, or why the task declined to score one of its replies.
 * All players answer each problem together, so that a task which compares has them all.
 */
async function meanRewards(
  players: AuditPlayer[],
  problems: ProblemContent[],
  scorer: Scorer,
  workers: Workers,
  lent: LentModels,
): Promise<(number | string)[]> {
  const replies = await Promise.all(
    players.map((player) => playAll(player, problems, scorer.setup, workers)),
  );
  const answered = problems.map(({ data }, index) => ({
    data,
    replies: replies.map((played) => played[index] as Played),
  }));
  const scores = await scorer.score(answered, lent.calls());
  return players.map(({ name }, at) => {
    const own = scores.filter((_, index) => index % players.length === at).map(({ fields }) => fields);
    const missing = own.filter(({ reward }) => reward === null);
    const broken = missing.find((fields) => !wasDeclined(fields));
    if (broken) throw new UsageError(`Scoring "${name}" failed: ${broken.error}`);
    return missing[0]?.error ?? own.reduce((sum, { reward }) => sum + (reward ?? 0), 0) / own.length;
  });
}

/** For a task that judges steps: its own traces, as prose, must be right all the way. */
async function checkTraces(
  problems: ProblemContent[],
  scorer: Scorer,
  lent: LentModels,
): Promise<Omit<AuditFinding, 'task'>[]> {
  const traced = problems.filter(({ trace }) => trace?.length);
  if (traced.length === 0 || !('steps' in scorer.weights)) return [];
  const answered = traced.map(({ data, trace }) => ({
    data,
    replies: [{ ...writtenReply(traceProse(trace ?? [])), steps: [] }],
  }));
  const wrong = (await scorer.score(answered, lent.calls())).find(
    ({ fields }) => fields.first_error || (fields.criteria?.steps ?? 0) < 1 - SLACK,
  );
  const finding = { player: 'traces', claim: 'true and complete', reward: null };
  if (!wrong) return [{ ...finding, verdict: 'holds' }];
  return [
    {
      ...finding,
      verdict: 'fails',
      detail: String(wrong.fields.first_error ?? wrong.fields.error ?? 'One stops short of the solution.'),
    },
  ];
}

async function check(
  setup: TaskSetup,
  workers: Workers,
  count: number,
  lent: LentModels,
): Promise<Omit<AuditFinding, 'task'>[]> {
  const { task } = setup;
  const roles = await lent.rolesFor(setup);
  const levels = task.generate && !task.examples ? LEVELS.map((_, index) => index + 1) : [0];
  const problems = (
    await Promise.all(levels.map((level) => sampleProblems(setup, workers, level, count)))
  ).flat();
  if (problems.length === 0)
    return [unchecked('all', 'The task has no "examples", and makes no problems by itself.')];
  const players = auditPlayers(setup);
  const scorer = new Scorer(setup, workers, { timeout: DEFAULT_ROW_TIMEOUT, roles });
  const rewards = await meanRewards(players, problems, scorer, workers, lent);
  const least =
    task.expertAtLeast ?? Object.values(scorer.weights).reduce((sum, weight) => sum + Math.max(0, weight), 0);
  const expert = policyNames(task).includes('expert') && typeof rewards[0] === 'number' ? rewards[0] : least;
  const findings = players.map(({ name, atMost }, index) => {
    const reward = rewards[index] as number | string;
    if (typeof reward === 'string') return unchecked(name, reward);
    const [claim, holds] =
      index === 0 && policyNames(task).includes('expert')
        ? [`at least ${least}`, reward >= least - SLACK]
        : [
            atMost === undefined ? 'below the expert' : `at most ${atMost}`,
            reward <= (atMost ?? Infinity) + SLACK && reward < expert - SLACK,
          ];
    return { player: name, claim, reward, verdict: holds ? ('holds' as const) : ('fails' as const) };
  });
  const missing = ['expert', 'random'].filter((policy) => !policyNames(task).includes(policy));
  return [
    ...findings,
    ...(await checkTraces(problems, scorer, lent)),
    ...missing.map((policy) => unchecked(policy, `The task has no "${policy}" policy.`)),
  ];
}

function unchecked(player: string, detail: string): Omit<AuditFinding, 'task'> {
  return { player, claim: '', reward: null, verdict: 'unchecked', detail };
}

/** Unless the options choose one, a task with two modes is audited in both. */
async function auditTask(
  reference: string,
  workers: Workers,
  options: AuditOptions,
): Promise<AuditFinding[]> {
  const code = await loadTask(reference, '.');
  const { options: given = {}, count = COUNT } = options;
  const findings = await auditSetup(await TaskSetup.of(code, given, '.'), workers, options);
  if (!code.value.interactive || 'interactive' in given) return findings;
  const setup = await TaskSetup.of(code, { ...given, interactive: true }, '.');
  // An episode is many replies.
  const played = await auditSetup(setup, workers, { ...options, count: Math.ceil(count / 10) });
  return [
    ...findings,
    ...played.map((finding) => ({ ...finding, player: `interactive: ${finding.player}` })),
  ];
}

async function auditSetup(
  setup: TaskSetup,
  workers: Workers,
  options: AuditOptions,
): Promise<AuditFinding[]> {
  const task = setup.task.name;
  const lent = new LentModels(options);
  try {
    return (await check(setup, workers, options.count ?? COUNT, lent)).map((finding) => ({
      task,
      ...finding,
    }));
  } catch (error) {
    if (error instanceof NoLender) return [{ task, ...unchecked('all', error.message) }];
    if (!(error instanceof UsageError)) throw error;
    return [
      {
        task,
        player: 'all',
        claim: 'can be played and scored',
        reward: null,
        verdict: 'fails',
        detail: error.message,
      },
    ];
  } finally {
    await lent.close();
  }
}

/** Plays a task's expert, its random player and its cheats, and checks what each earns. With no task, audits all of ours. */
export async function audit(task?: string, options: AuditOptions = {}): Promise<AuditFinding[]> {
  const workers = new Pool();
  try {
    const findings: AuditFinding[] = [];
    for (const reference of task === undefined ? TASK_NAMES : [task])
      findings.push(...(await auditTask(reference, workers, options)));
    return findings;
  } finally {
    await workers.close();
  }
}

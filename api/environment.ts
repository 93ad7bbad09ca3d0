import { z } from 'zod';
import { loadTask } from '../pipelines/code/load-code.ts';
import { UsageError } from '../schemas/errors.ts';
import { unknownName } from '../schemas/names.ts';
import type { Options } from '../schemas/options.ts';
import { DEFAULT_ROW_TIMEOUT, STAGE_SCHEMAS } from '../schemas/pipeline.ts';
import { Random } from '../schemas/random.ts';
import { writtenReply } from '../schemas/reasoning.ts';
import type { Message, Step } from '../schemas/rows.ts';
import { policyNames } from '../schemas/task.ts';
import { parseSettings } from '../schemas/validate.ts';
import { Candidates } from '../stages/candidates.ts';
import { generateJob } from '../stages/generate.ts';
import { IdTable } from '../stages/id-table.ts';
import { replyOfEpisode } from '../stages/jobs/episode.ts';
import { Game } from '../stages/jobs/game.ts';
import { contentOf, type ProblemContent } from '../stages/jobs/problems.ts';
import { Scorer } from '../stages/score/scorer.ts';
import { TaskSetup } from '../stages/task-setup.ts';
import { checkGenerates, type GeneratedProblem, problemsInto } from './generate.ts';
import { IN_THREAD } from './in-thread.ts';
import { type LendingOptions, LentModels } from './lent-models.ts';
import type { ScoredRow } from './row-scorer.ts';

const resetSchema = STAGE_SCHEMAS.generate
  .pick({ difficulty: true, kinds: true, seed: true })
  .extend({ data: z.unknown().optional() });

/** A problem's `data`, or the settings to generate one by. Without a `seed`, the last one's next problem is taken. */
export type ResetOptions = z.input<typeof resetSchema>;

/** What the seat to act newly sees, and all that a model in it would be sent. */
export interface Observation {
  seat: number;
  observation: string;
  messages: Message[];
}

/** Once the episode is over, there is no `next`. */
export type Stepped = Pick<Step, 'action' | 'invalid' | 'reward' | 'terminated' | 'truncated'> & {
  next: Observation | undefined;
};

interface Playing {
  problem: ProblemContent;
  game: Game;
  random: Random;
  observation: string;
}

/** A task that takes several turns, for a loop of your own. It plays one episode at a time. */
export class TaskEnvironment {
  private playing: Playing | undefined;
  private seed: number | string = 0;
  private candidate = 0;

  constructor(
    private readonly setup: TaskSetup,
    private readonly lent: LentModels,
  ) {}

  async reset(given: ResetOptions = {}): Promise<Observation & { problem: ProblemContent }> {
    const { data, seed, ...mix } = parseSettings(resetSchema, given);
    if (seed !== undefined) [this.seed, this.candidate] = [seed, 0];
    const task = this.setup.code.value;
    const promptOptions = this.setup.options('problem', 'prompt').values;
    const problem =
      data === undefined
        ? await this.nextProblem(mix)
        : contentOf(task, parseSettings(task.data, data), { promptOptions });
    // These are the seeds of a rollout stage's first sample.
    const worldSeed = [this.seed, problem.problem_id, 0];
    const game = await Game.start(task, promptOptions, { ...problem, worldSeed });
    this.playing = { problem, game, random: new Random([...worldSeed, 0]), observation: '' };
    return { ...observe(this.playing), problem };
  }

  /** Plays a reply for the seat to act, or the move of one of the task's scripted players. */
  async step(reply: string | { policy: string }): Promise<Stepped> {
    const { playing } = this;
    if (!playing || playing.game.isOver) throw new UsageError('No episode is under way. Call "reset" first.');
    const { game, observation, random } = playing;
    const policies = policyNames(this.setup.task);
    const isText = typeof reply === 'string';
    if (!isText && typeof reply?.policy !== 'string')
      throw new UsageError('Give "step" the text of a reply, or { policy: NAME }.');
    if (!isText && !policies.includes(reply.policy))
      throw new UsageError(unknownName('policy', reply.policy, policies));
    const { action, invalid, reward, terminated, truncated } = await game.play(
      isText ? game.read(observation, writtenReply(reply)) : game.scripted(reply.policy, random, true),
      { model: isText ? 'caller' : reply.policy, provider: isText ? 'library' : 'scripted', partner: false },
    );
    return {
      action,
      invalid,
      reward,
      terminated,
      truncated,
      next: game.isOver ? undefined : observe(playing),
    };
  }

  /** What a `score` stage gives the finished episode. */
  async score(): Promise<ScoredRow> {
    const { setup, lent, playing } = this;
    if (!playing?.game.isOver)
      throw new UsageError('Only a finished episode has a score. Play it to its end.');
    const { steps } = playing.game;
    const scorer = new Scorer(setup, IN_THREAD, {
      timeout: DEFAULT_ROW_TIMEOUT,
      roles: await lent.rolesFor(setup),
    });
    const answered = { data: playing.problem.data, replies: [{ ...replyOfEpisode(steps), steps }] };
    return (await scorer.score([answered], lent.calls()))[0]?.fields as ScoredRow;
  }

  /** Stops the task's engines and any models that it was lent. */
  async close(): Promise<void> {
    await Promise.all([this.setup.task.close?.(), this.lent.close()]);
  }

  private async nextProblem({
    difficulty,
    kinds,
  }: Omit<z.output<typeof resetSchema>, 'data' | 'seed'>): Promise<ProblemContent> {
    checkGenerates(this.setup);
    const job = generateJob(this.setup, this.seed, difficulty, DEFAULT_ROW_TIMEOUT, kinds);
    const supply = { make: (batch: number[]) => IN_THREAD.map(job, batch), size: 1, isPaid: false };
    const candidates = new Candidates(supply, { candidate: this.candidate, member: 0 }, new IdTable());
    const problems: GeneratedProblem[] = [];
    await candidates.take(1, 0, problemsInto(problems));
    this.candidate = Math.max(this.candidate + 1, candidates.cursor.candidate);
    if (!problems[0]) throw new UsageError(`"${this.setup.task.name}" gives no problem with these settings.`);
    return problems[0];
  }
}

function observe(playing: Playing): Observation {
  const view = playing.game.view();
  playing.observation = view.observation;
  return { seat: playing.game.seat, ...view };
}

/**
 * Opens a task with an `environment`, or one with `interactive` in that mode.
 *
 *     const environment = await openEnvironment('arithmetic', { options: { hints: 'unlimited' } });
 *     const { messages } = await environment.reset({ seed: 7, difficulty: 'hard' });
 *     const { reward, next } = await environment.step('Hint');
 */
export async function openEnvironment(
  task: string,
  { options, ...lending }: LendingOptions & { options?: Options } = {},
): Promise<TaskEnvironment> {
  const code = await loadTask(task, '.');
  const setup = await TaskSetup.of(
    code,
    { ...(code.value.interactive && { interactive: true }), ...options },
    '.',
  );
  if (!setup.task.environment)
    throw new UsageError(
      `The task "${setup.task.name}" takes one reply, and has no steps. Use "generate" and "score".`,
    );
  await setup.task.open?.();
  return new TaskEnvironment(setup, new LentModels(lending));
}

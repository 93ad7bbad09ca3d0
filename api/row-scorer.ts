import { UsageError } from '../schemas/errors.ts';
import type { Options } from '../schemas/options.ts';
import { writtenReply } from '../schemas/reasoning.ts';
import type { ScoreFields } from '../schemas/rows.ts';
import { rolesIn } from '../schemas/task.ts';
import type { Workers } from '../stages/jobs/workers.ts';
import { ProblemReader, type ReadRow } from '../stages/load/problem-reader.ts';
import { type Answered, Scorer, unscored } from '../stages/score/scorer.ts';
import type { TaskSetup } from '../stages/task-setup.ts';
import { cellOf, replyText } from '../store/files/file-row.ts';
import type { LentModels } from './lent-models.ts';

/** With the columns that the task adds. */
export type ScoredRow = ScoreFields & Options;

export interface RowSettings {
  /** The column that holds the reply. */
  reply: string;
  columns?: Record<string, string>;
  timeout: number;
  weights?: Record<string, number>;
  /** The model for each role, in place of the pipeline's own choice. */
  models?: Record<string, string>;
}

/** Scores rows that hold a problem and a reply, outside a run: for the command, the library and the server. */
export class RowScorer {
  private constructor(
    private readonly scorer: Scorer,
    private readonly lent: LentModels,
    private readonly column: string,
    readonly reader: ProblemReader,
  ) {}

  static async open(
    setup: TaskSetup,
    workers: Workers,
    lent: LentModels,
    settings: RowSettings,
  ): Promise<RowScorer> {
    const { reply, columns = {}, timeout, weights } = settings;
    if (setup.task.environment) {
      throw new UsageError(
        `The task "${setup.task.name}" scores whole episodes, not single replies. Play it with a rollout stage.`,
      );
    }
    const purpose = setup.needs.compares ? 'compare' : 'score';
    const reader = new ProblemReader(setup, workers, {
      columns,
      replies: [reply, 'status'],
      timeout,
      purpose,
    });
    const roles = await lent.rolesFor(setup, settings.models);
    return new RowScorer(new Scorer(setup, workers, { timeout, weights, roles }), lent, reply, reader);
  }

  get compares(): boolean {
    return this.scorer.setup.needs.compares;
  }

  get asksModels(): boolean {
    return rolesIn('score', this.scorer.setup.needs.roles).length > 0;
  }

  /** One result a row, in order. Adjacent rows of one problem are a group. */
  async score(rows: readonly ReadRow[]): Promise<ScoredRow[]> {
    const { column } = this;
    const problems: (Answered & { id: string })[] = [];
    const faults = rows.map((row): ScoreFields | undefined => {
      if (row.kind === 'failed') return unscored('bad_row', `${row.place}: ${row.failure.message}`);
      if (row.kind === 'bad')
        return unscored('bad_row', `${row.place}: ${row.bad.reason}. ${row.bad.detail}`.trim());
      const reply = replyText(cellOf(row.cells, column));
      if (reply === null) return unscored('bad_row', `${row.place}: there is no text in "${column}".`);

      const { problem_id: id, data } = row.problem;
      if (id === '' || problems.at(-1)?.id !== id) problems.push({ id, data, replies: [] });
      const status = row.cells.status === 'truncated' ? 'truncated' : 'ok';
      problems.at(-1)?.replies.push({ ...writtenReply(reply), status, steps: [] });
      return undefined;
    });
    const scores = (await this.scorer.score(problems, this.lent.calls())).values();
    return faults.map((fault) => fault ?? (scores.next().value?.fields as ScoredRow));
  }
}

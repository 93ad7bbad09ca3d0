import type { Model } from '../../models/model.ts';
import { costOf } from '../../models/spend/cost.ts';
import { NO_OUTCOME } from '../../schemas/rows.ts';
import { rowsIn } from '../../schemas/tally.ts';
import type { Earlier } from './reasons.ts';
import type { RehearsedStage } from './rehearsed-stage.ts';

/** What one stage would ask of one model. */
export interface Expected {
  model: string;
  calls: number;
  /** Each call is known. Otherwise their number depends on replies that are not in yet. */
  isExact: boolean;
  /** Only each episode's first turn is counted, since no earlier run shows how long they last. */
  isFirstTurns: boolean;
  inputTokens: number | null;
  outputTokens: number | null;
  /** Where `outputTokens` comes from: the mean of earlier replies, or else each reply's cap. */
  outputFrom: 'history' | 'cap' | null;
  /** In dollars. It is null without a price, or with nothing to go by for the tokens. */
  cost: number | null;
}

/** The mean tokens of a call. */
export interface Usage {
  input: number | null;
  output: number | null;
}

/** What is known of one stage from before. */
export interface History {
  earlier: Earlier | undefined;
  hasChanged: boolean;
  usage: Map<string, Usage>;
}

interface Flow {
  /** Rows that the dry run could not see, and how many of them no earlier run had. */
  unseen: number;
  fresh: number;
  /** The tokens of one row's prompt and reply, which is about what a judge of it reads. */
  tokens: number | null;
}

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
const seenRows = (stage: RehearsedStage): number => sum(stage.output.inOrder().map((shard) => shard.rows));

/** Follows the rows that wait for replies down the graph. Give it the stages in build order. */
export class Estimator {
  private readonly flows = new Map<RehearsedStage, Flow>();

  expect(
    run: RehearsedStage,
    models: Model[],
    history: History,
    sampling: { maxTokens?: number },
  ): Expected[] {
    const { stage } = run;
    const inputs = run.inputs as RehearsedStage[];
    const flows = inputs.map((input) => this.flows.get(input) as Flow);
    const before = history.earlier?.record.done ? history.earlier.record : undefined;
    const perRow = (count: number): number | undefined =>
      before && rowsIn(before.tally) > 0 ? count / rowsIn(before.tally) : undefined;
    const growth = (stage.mode === 'each' ? stage.fanOut : undefined) ?? perRow(before?.tally.kept ?? 0) ?? 1;
    const given =
      stage.mode === 'source'
        ? stage.expected
        : growth * sum([...inputs.map(seenRows), ...flows.map((flow) => flow.unseen)]);
    const unseen = run.isSettled ? 0 : Math.max(0, given - seenRows(run));
    const later = growth * sum(flows.map((flow) => (history.hasChanged ? flow.unseen : flow.fresh)));
    const rows = stage.mode === 'source' ? unseen : later + run.waitingRows;

    // A rollout's rows are shared out among its players, and every other stage asks each of its models about each row.
    const players = run.record.use === 'rollout' ? run.declared.settings.model?.length : 1;
    const isOneCall = run.record.use === 'rollout' && !run.record.columns.episode;
    const known = isOneCall
      ? undefined
      : perRow(((before?.calls ?? 0) + (before?.reused.count ?? 0)) / models.length);
    const callsPerRow = known || 1 / (players ?? 1);
    const upstream = flows.find((flow) => flow.tokens !== null)?.tokens ?? null;

    const expected = models.map((model): Expected => {
      const due = run.due.get(model.name);
      const listed = due?.keys.size ?? 0;
      const calls = Math.round(
        isOneCall ? listed + later * callsPerRow : Math.max(listed, rows * callsPerRow),
      );
      const usage = history.usage.get(model.name);
      const cap = due ? due.outputCap / listed : (sampling.maxTokens ?? model.sampling.maxTokens ?? Infinity);
      const input =
        due && isOneCall
          ? due.inputTokens / listed
          : (usage?.input ?? (due ? due.inputTokens / listed : upstream));
      const output = usage?.output == null ? cap : Math.min(cap, usage.output);
      const total = (each: number | null): number | null =>
        each === null || each === Infinity ? null : Math.round(each * calls);
      const [inputTokens, outputTokens] = [total(input), total(output)];
      return {
        model: model.name,
        calls,
        isExact: isOneCall && later === 0,
        isFirstTurns: run.record.use === 'rollout' && !isOneCall && !known,
        inputTokens,
        outputTokens,
        outputFrom: outputTokens === null ? null : output < cap ? 'history' : 'cap',
        cost: costOf({ ...NO_OUTCOME, input_tokens: inputTokens, output_tokens: outputTokens }, model.price),
      };
    });
    const wanted = expected.filter(({ calls }) => calls > 0);
    const [first] = wanted;
    const tokens =
      first && run.record.use !== 'score'
        ? ((first.inputTokens ?? 0) + (first.outputTokens ?? 0)) / first.calls
        : upstream;
    this.flows.set(run, { unseen, fresh: Math.min(unseen, rows), tokens });
    return wanted;
  }
}

import type { CallContext, Model } from '../../models/model.ts';
import { queryRun } from '../../reports/query.ts';
import type { Manifest } from '../../schemas/manifest.ts';
import type { ModelRequest, Sampling } from '../../schemas/model.ts';
import type { PipelineInput } from '../../schemas/pipeline.ts';
import { runsBackwards } from '../../store/runs.ts';
import { quoteText } from '../../store/sql.ts';
import { type Build, withBuild } from '../build.ts';
import { execute } from '../execute.ts';
import type { RunOptions } from '../options.ts';
import { surveyExports } from '../publish.ts';
import { Estimator, type Expected, type History, type Usage } from './estimate.ts';
import { type Prompt, samplePrompts } from './prompts.ts';
import { type Earlier, ownChanges, reasonsFor } from './reasons.ts';
import { RehearsedStage, ScratchStore } from './rehearsed-stage.ts';

/** About right for English and code. */
const BYTES_PER_TOKEN = 4;
const TOKENS_PER_MESSAGE = 4;
/** How far back to look for a stage, and how many of its calls to take the mean of. */
const RUNS_SEARCHED = 50;
const CALLS_SAMPLED = 5000;

export interface PlannedStage {
  name: string;
  use: string;
  /** Units of work that are in the cache. */
  cached: number;
  builds: boolean;
  /** Why it builds. */
  reasons: string[];
  /** Replies that the journal already holds. */
  reused: number;
  calls: Expected[];
}

export interface DryRun extends Pick<Manifest, 'pipeline' | 'date' | 'resumes' | 'notes'> {
  stages: PlannedStage[];
  prompts: Prompt[];
  /** Sums over the stages. One that has an unknown part is null. */
  calls: number;
  inputTokens: number | null;
  outputTokens: number | null;
  cost: number | null;
  budget: number | null;
}

function tokensIn(request: ModelRequest): number {
  if (!('messages' in request)) return Buffer.byteLength(request.context + request.target) / BYTES_PER_TOKEN;
  const texts = [
    ...request.messages.map(({ content }) => content),
    request.tools ? JSON.stringify(request.tools) : '',
  ];
  return Buffer.byteLength(texts.join('')) / BYTES_PER_TOKEN + request.messages.length * TOKENS_PER_MESSAGE;
}

async function historyOf(
  stage: RehearsedStage,
  { shards, manifest }: Build,
  recent: Manifest[],
): Promise<History> {
  const { name, use } = stage.record;
  const past = recent.flatMap((run): Earlier[] =>
    run.stages
      .filter((record) => record.name === name && record.use === use)
      .map((record) => ({ run, record })),
  );
  const [earlier] = past;
  const called = past.find(({ record }) => record.calls > 0);
  const sampled = `select * from calls where stage = ${quoteText(name)} and status <> 'failed' limit ${CALLS_SAMPLED}`;
  const means = `select model, avg(input_tokens) as input, avg(output_tokens) as output from (${sampled}) group by model`;
  const usage =
    called && !stage.isSettled ? await queryRun<Usage & { model: string }>(shards, called.run, means) : [];
  return {
    earlier,
    hasChanged: !earlier || ownChanges(stage, manifest, earlier).length > 0,
    usage: new Map(usage.map((row) => [row.model, row])),
  };
}

async function describeStages(build: Build): Promise<PlannedStage[]> {
  const { manifest, models, shards } = build;
  const recent: Manifest[] = [];
  for (const run of runsBackwards(shards.store, { pipeline: manifest.pipeline }))
    if (recent.push(run) === RUNS_SEARCHED) break;
  const estimator = new Estimator();
  const described: PlannedStage[] = [];
  for (const stage of build.stages as RehearsedStage[]) {
    const { name, use, cached, built, reused, models: names = [] } = stage.record;
    const history = await historyOf(stage, build, recent);
    const opened = (await Promise.all(names.map((model) => models.get(model)))).filter(
      (model) => model !== undefined,
    );
    const builds = built > 0 || !stage.isSettled;
    const calls = estimator.expect(stage, opened as Model[], history, stage.declared.settings as Sampling);
    const reasons = builds ? reasonsFor(stage, manifest, history.earlier) : [];
    described.push({ name, use, cached, builds, reasons, reused: reused.count, calls });
  }
  return described;
}

async function rehearseBuild(build: Build): Promise<DryRun> {
  const { manifest, stop, workers } = build;
  const stages = build.stages as RehearsedStage[];
  await build.plan();
  // Later notes would tell of failures that only the dry run has.
  const notes = [...manifest.notes];
  for (const stage of stages.toReversed()) {
    stage.isNeeded ||= stage.record.models !== undefined;
    if (stage.isNeeded)
      for (const input of [...stage.inputs, ...stage.consulted]) (input as RehearsedStage).isNeeded = true;
  }
  await execute(stages, stop, workers.size);
  if (stop.fault) throw stop.fault.error;
  stop.halted.throwIfAborted();
  await surveyExports(stages, manifest, () => undefined);

  const planned = await describeStages(build);
  const total = (field: 'calls' | 'inputTokens' | 'outputTokens' | 'cost'): number | null =>
    planned
      .flatMap((stage) => stage.calls.map((expected) => expected[field]))
      .reduce((sum, part) => (sum === null || part === null ? null : sum + part), 0);
  return {
    pipeline: manifest.pipeline,
    date: manifest.date,
    resumes: manifest.resumes,
    stages: planned,
    prompts: await samplePrompts(build),
    calls: total('calls') ?? 0,
    inputTokens: total('inputTokens'),
    outputTokens: total('outputTokens'),
    cost: total('cost'),
    budget: build.pipeline.budget ?? null,
    notes,
  };
}

/** Says what a run would build, why, and what it would cost. It makes no call, and records no run. */
export async function dryRun(source: string | PipelineInput, options: RunOptions = {}): Promise<DryRun> {
  let stages: RehearsedStage[] = [];
  const rehearse: CallContext['rehearse'] = (model, request, site, key) => {
    const stage = stages.find(({ record }) => record.name === site.stage);
    // A call at planning is the probe of a reference model, a few tokens long.
    if (!stage?.isPlanned) return;
    const due = stage.due.get(model.name) ?? {
      keys: new Set(),
      first: request,
      inputTokens: 0,
      outputCap: 0,
    };
    stage.due.set(model.name, due);
    const short = Number.parseInt(key.slice(0, 12), 16);
    if (due.keys.has(short)) return;
    due.keys.add(short);
    due.inputTokens += tokensIn(request);
    due.outputCap += 'messages' in request ? (request.maxTokens ?? Infinity) : 1;
  };
  function work(build: Build): Promise<DryRun> {
    stages = build.stages as RehearsedStage[];
    return rehearseBuild(build).finally(() => build.close());
  }
  return withBuild(source, new ScratchStore(options.store), options, work, {
    Stage: RehearsedStage,
    rehearse,
  });
}

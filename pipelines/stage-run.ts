import type { Answer } from '../models/model.ts';
import { contentHash, contentId } from '../schemas/hash.ts';
import { ATTEMPT, OWN_CODE, type StageRecord } from '../schemas/manifest.ts';
import { addReplies, addTally, emptyTally, noReplies } from '../schemas/tally.ts';
import { repliesOf } from '../stages/calls.ts';
import { stageModuleUrl } from '../stages/index.ts';
import type { Stage, Unit } from '../stages/stage.ts';
import { type Built, findBuilt, saveBuilt } from '../store/cache.ts';
import type { Store } from '../store/store.ts';
import { Channel } from './channel.ts';
import { ownCodeHash } from './code/own-code.ts';
import type { DeclaredStage } from './file/pipeline.ts';

/** Code that shapes every stage's rows, though stages are handed it and do not import it. */
const SHARED_CODE = [
  'stages/jobs/index.js',
  'store/shards.js',
  'models/open-model.js',
  'pipelines/execute.js',
];

/** One stage in one run: its cache, its counts and its output. */
export class StageRun {
  readonly record: StageRecord;
  readonly output = new Channel();
  /** All the replies behind its rows, old and new. */
  readonly replies = noReplies();
  /** Rows of units that are still being built. */
  readonly underWay = { rows: 0, failed: 0 };
  /** Models whose calls in this run had no known cost. */
  readonly unpriced = new Set<string>();
  /** The keys that it has used since the run last saved them. */
  readonly usedKeys: string[] = [];
  hasLastingFailures = false;
  private readonly baseKey: unknown;
  private planned: Stage | undefined;

  constructor(
    readonly declared: DeclaredStage,
    readonly inputs: StageRun[],
    readonly consulted: StageRun[],
    readonly attempt: number,
    private readonly store: Store,
    private readonly retryFailed: boolean,
  ) {
    const { name, kind, settings } = declared;
    const code = ownCodeHash(stageModuleUrl(kind), ...SHARED_CODE);
    this.baseKey = [kind, code, attempt];
    this.record = {
      name,
      use: settings.use,
      from: settings.from ?? [],
      consults: declared.consults,
      kind: 'table',
      columns: {},
      basis: { [OWN_CODE]: contentId(code), [ATTEMPT]: String(attempt) },
      shards: [],
      rejects: [],
      tally: emptyTally(),
      built: 0,
      cached: 0,
      calls: 0,
      cost: 0,
      reused: noReplies(),
      done: false,
    };
  }

  get isPlanned(): boolean {
    return this.planned !== undefined;
  }

  get stage(): Stage {
    return this.planned as Stage;
  }

  set stage(stage: Stage) {
    this.planned = stage;
    const { kind, columns, repeats, origins } = stage.shape;
    const own = origins[this.declared.name];
    if (own)
      this.restsOn(
        `the options of "${own.task.name}" or a file that they name`,
        own.options('problem', 'prompt').key,
      );
    Object.assign(this.record, {
      kind,
      columns,
      repeats,
      view: stage.view,
      unpublished: own?.unpublished,
      sections: stage.sections,
      query: stage.mode === 'export' ? stage.query : undefined,
      prepared: stage.mode === 'export' ? stage.prepare?.shape.columns : undefined,
    });
  }

  /** The stages that made its problems. */
  get sources(): Set<StageRun> {
    return new Set(this.inputs.length === 0 ? [this] : this.inputs.flatMap((input) => [...input.sources]));
  }

  /** Where two paths from one source meet, a problem's rows stay apart until a stage takes all its input at once. */
  get hasScatteredInput(): boolean {
    const paths = this.inputs.reduce((sum, input) => sum + input.sources.size, 0);
    return (
      paths > this.sources.size ||
      this.inputs.some((input) => input.stage.mode === 'each' && input.hasScatteredInput)
    );
  }

  restsOn(name: string, content: unknown): void {
    this.record.basis[name] = contentId(content);
  }

  hashKey(key: unknown): string {
    return contentHash([this.baseKey, key]);
  }

  /** What `key` built before, unless that holds failures which are due for another try. */
  find<Detail>(key: unknown): Built<Detail> | undefined {
    const hashed = this.hashKey(key);
    this.usedKeys.push(hashed);
    const found = findBuilt<Detail>(this.store, hashed);
    if (!found || found.failures === 'passing' || (found.failures && this.retryFailed)) return undefined;
    this.record.cached++;
    if (found.replies) addReplies(this.record.reused, found.replies);
    return this.account(found);
  }

  async build<Detail>(key: unknown, build: (unit: Unit) => Promise<Built<Detail>>): Promise<Built<Detail>> {
    const own = { rows: 0, failed: 0 };
    const advance = (rows: number, failed = 0): void => {
      for (const counts of [own, this.underWay]) {
        counts.rows += rows;
        counts.failed += failed;
      }
    };
    try {
      const built = await build({ advance });
      if (!built.partial) saveBuilt(this.store, this.hashKey(key), built);
      this.record.built++;
      return this.account(built);
    } finally {
      advance(-own.rows, -own.failed);
    }
  }

  async cached<Detail>(key: unknown, build: (unit: Unit) => Promise<Built<Detail>>): Promise<Built<Detail>> {
    return this.find<Detail>(key) ?? this.build(key, build);
  }

  count(answer: Answer, model: string): void {
    if (answer.source === 'earlier') addReplies(this.record.reused, repliesOf(answer, model));
    if (answer.source !== 'new') return;
    this.record.calls++;
    const { cost, status } = answer.outcome;
    this.record.cost += cost ?? 0;
    if (cost === null && status === 'ok') this.unpriced.add(model);
  }

  /** Hands a unit's shards on to the stages that read from this one. */
  emit(built: Built, place: number[]): void {
    addTally(this.record.tally, built.tally);
    this.record.rejects.push(...(built.rejects ?? []));
    for (const [index, shard] of built.shards.entries())
      this.output.push({ shard, place: [...place, index] });
  }

  snapshot(): StageRecord {
    this.record.shards = this.output.inOrder();
    return this.record;
  }

  private account<Detail>(built: Built<Detail>): Built<Detail> {
    if (built.replies) addReplies(this.replies, built.replies);
    this.hasLastingFailures ||= built.failures === 'lasting';
    return built;
  }
}

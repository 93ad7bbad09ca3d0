import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { atSetting, UsageError } from '../../schemas/errors.ts';
import { fileHash } from '../../schemas/file-hash.ts';
import type { Benchmark } from '../../schemas/select.ts';
import { emptyTally } from '../../schemas/tally.ts';
import { preview } from '../../schemas/text.ts';
import { findFiles } from '../../store/files/find.ts';
import type { ShardSet } from '../../store/shards.ts';
import type { Input, StageContext } from '../stage.ts';
import {
  type BenchmarkText,
  checkStageColumns,
  readBenchmarkFile,
  readBenchmarkStage,
} from './benchmarks.ts';
import { overlapFinder } from './overlap.ts';
import type { Roll } from './roll.ts';
import { scan } from './scan.ts';
import { indexTexts } from './text-index.ts';
import { episodicNames, type Reading } from './texts.ts';

export interface Decontamination {
  key: unknown;
  read(consulted: ShardSet[]): Promise<BenchmarkText[]>;
  apply(roll: Roll, reading: Reading, texts: BenchmarkText[]): Promise<void>;
}

interface Source {
  key: unknown;
  read(consulted: ShardSet[]): Promise<BenchmarkText[]>;
}

async function sourcesOf({ from, columns }: Benchmark, context: StageContext): Promise<Source[]> {
  const at = context.consulted.findIndex(({ name }) => name === from);
  const stage = context.consulted[at];
  if (stage) {
    checkStageColumns(stage, columns);
    const isLimited = context.limit !== undefined;
    async function read(sets: ShardSet[]): Promise<BenchmarkText[]> {
      const set = sets[at] as ShardSet;
      // A limited run may well leave a stage empty, and it publishes nothing.
      return isLimited && set.shards.length === 0
        ? []
        : readBenchmarkStage(stage as Input, set, columns, context.shards);
    }
    return [{ key: [from, columns, episodicNames(stage), isLimited], read }];
  }
  if (/^[\w-]+$/.test(from) && !existsSync(resolve(context.folder, from)))
    throw new UsageError(`"${from}" is neither a stage nor a file. Check its spelling.`);
  const sources: Source[] = [];
  for (const file of await findFiles([from], context.folder)) {
    const hash = await fileHash(file.path).catch((error: Error) => {
      throw new UsageError(`Cannot read ${file.name}: ${error.message}`);
    });
    context.restsOn(`the file ${file.name}`, hash);
    // The name is in the key because dropped rows cite it.
    const key = [file.name, hash, columns];
    let texts: BenchmarkText[] | undefined;
    // Its mistakes must be found before any call, but a file that was sound once need not be read to know it.
    await context.cached(key, async () => {
      texts = await readBenchmarkFile(file, columns);
      return { shards: [], tally: emptyTally() };
    });
    sources.push({ key, read: async () => texts ?? readBenchmarkFile(file, columns) });
  }
  return sources;
}

export async function planDecontaminate(
  benchmarks: readonly Benchmark[],
  context: StageContext,
): Promise<Decontamination> {
  const sources: Source[] = [];
  for (const benchmark of benchmarks)
    sources.push(...(await atSetting(['decontaminate'], () => sourcesOf(benchmark, context))));
  return {
    key: sources.map(({ key }) => key),
    async read(consulted) {
      const texts: BenchmarkText[][] = [];
      for (const source of sources)
        texts.push(await atSetting(['decontaminate'], () => source.read(consulted)));
      return texts.flat();
    },
    apply: (roll, reading, texts) =>
      roll.drop(async (report) => {
        const setup = { reading, index: indexTexts(texts) };
        for await (const [problems, numbers] of scan(roll, overlapFinder, setup, context)) {
          for (const [index, { at }] of problems.entries()) {
            const found = texts[(numbers[index] as number) - 1];
            if (found)
              report({ _at: at, reason: 'in a benchmark', detail: `${found.place}: ${preview(found.text)}` });
          }
        }
      }),
  };
}

import { settingError } from '../../schemas/errors.ts';
import type { SettingsOf } from '../../schemas/pipeline.ts';
import type { Built } from '../../store/cache.ts';
import { type ShardSet, unionRelation } from '../../store/shards.ts';
import { writeShards } from '../cut.ts';
import { uniformShape } from '../shape.ts';
import type { PlanStage, Slice } from '../stage.ts';
import { planDecontaminate } from './decontaminate.ts';
import { dedupe } from './dedupe.ts';
import { planQuotas } from './quotas.ts';
import { Roll } from './roll.ts';
import { planRules } from './rules.ts';
import { eachShard, joinBuilt, sieve } from './sieve.ts';
import { episodicNames, learnReading } from './texts.ts';

export const plan: PlanStage<SettingsOf<'select'>> = async ({ use: _, from: __, ...settings }, context) => {
  const { shards } = context;
  const { where: _where, ...others } = settings;
  const given = uniformShape(
    context,
    Object.values(others).some((value) => value !== undefined) ? 'problems' : 'table',
  );
  if (settings.similarity !== undefined && settings.dedupe !== 'near')
    throw settingError(['similarity'], 'It is for "dedupe: near". Add that, or remove this.');
  const rules = await planRules(settings, given, context);
  const benchmarks = settings.decontaminate && (await planDecontaminate(settings.decontaminate, context));
  const quotas = planQuotas(settings, given, context);
  const shape = { ...given, columns: rules.columns };
  const key = [rules.key, benchmarks?.key, settings.dedupe, settings.similarity, quotas?.key];

  const applyRules = (input: Slice['input']): Promise<Built> =>
    sieve(shards, input, shape, rules.judge(input));

  const comparesProblems = Boolean(benchmarks || settings.dedupe || quotas);
  if (!comparesProblems && !(rules.comparesRows && context.isScattered))
    return { mode: 'each', shape, key, build: ({ input }) => applyRules(input) };

  async function gather(sets: ShardSet[]): Promise<ShardSet[]> {
    if (!context.isScattered) return sets;
    const query = `select * from ${unionRelation(shards.store, sets)}`;
    return [{ shards: await writeShards(shards, query, true), columns: given.columns }];
  }

  async function build(inputs: ShardSet[], consulted: ShardSet[]): Promise<Built> {
    const texts = await benchmarks?.read(consulted);
    const ruled = joinBuilt(await eachShard(await gather(inputs), context, applyRules));
    if (!comparesProblems || ruled.shards.length === 0) return ruled;
    const compared = await Roll.use(ruled.shards, shape, quotas?.columns ?? [], context, async (roll) => {
      if (texts || settings.dedupe) {
        const reading = await learnReading(inputs, given, shards);
        if (texts) await benchmarks?.apply(roll, reading, texts);
        if (settings.dedupe) await dedupe(roll, reading, settings, context);
      }
      await quotas?.apply(roll);
      return roll.write();
    });
    return joinBuilt([{ ...ruled, shards: [], tally: { ...ruled.tally, kept: 0 } }, compared]);
  }

  return { mode: 'all', shape, key: [key, context.isScattered, episodicNames(given)], build };
};

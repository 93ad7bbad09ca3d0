import { setImmediate as yieldTurn } from 'node:timers/promises';
import { z } from 'zod';
import { type Columns, columnsOf } from '../../../schemas/columns.ts';
import { atSetting, settingError } from '../../../schemas/errors.ts';
import type { ExportOptions } from '../../../schemas/export.ts';
import { conform } from '../../../store/sql.ts';
import { Extension, type Numbered } from '../../extend.ts';
import type { Shape, StageContext } from '../../stage.ts';
import { over } from '../batches.ts';
import type { Format } from '../formats/format.ts';
import type { Preparation } from '../prepare.ts';
import { examplesSql } from '../queries.ts';
import { spellingOf } from '../tools.ts';
import { type Example, Sequencer, UNTRAINED, Unfit } from './sequence.ts';
import { spreadOverTokens } from './step-rewards.ts';
import { openTokenizer } from './tokenizer.ts';

const [ids, numbers] = [z.array(z.int()), z.array(z.number())];
const encodingSchema = z.object({
  _encoded: z
    .object({ tokens: ids, mask: ids, logprobs: numbers.optional(), advantages: numbers.optional() })
    .nullable(),
  _fault: z.string().nullable(),
});
type Encoding = z.infer<typeof encodingSchema>;

type Row = Numbered<Example> & {
  problem_id: string;
  unfit: string | null;
  advantage?: number | null;
  step_rewards?: number[];
};

export const hasLogprobs = (columns: Columns, { logprobs }: ExportOptions): boolean =>
  logprobs ?? 'logprobs' in columns;

export const hasAdvantages = (columns: Columns, { stepRewards }: ExportOptions): boolean =>
  stepRewards === true || 'advantage' in columns;

/** What `advantages` is made from. A single reply or turn is one step. */
function advantageSql(columns: Columns, { stepRewards }: ExportOptions): string {
  if (stepRewards)
    return `, ${columns._step_rewards ? 'coalesce(_step_rewards, [reward])' : '[reward]'}::double[] as step_rewards`;
  return columns.advantage ? ', advantage::double as advantage' : '';
}

function checkLogprobs({ system = 'keep', reasoning = 'inline' }: ExportOptions, columns: Columns): void {
  if (!columns.logprobs)
    throw settingError(
      ['logprobs'],
      'These rows have no log-probabilities. Set "logprobs: true" on the rollout.',
    );
  const changed = system !== 'keep' ? 'system' : reasoning !== 'inline' ? 'reasoning' : undefined;
  if (changed)
    throw settingError(
      [changed],
      'Log-probabilities hold only for the text as it was sampled. Remove it, or set "logprobs: false".',
    );
}

/** Adds each example's tokens and mask, from the trainer's own tokenizer and chat template. */
export async function encodeTokens(
  format: Format,
  options: ExportOptions,
  shape: Shape,
  context: StageContext,
): Promise<Preparation> {
  const { tokenizer: name, maxTokens = Infinity } = options;
  const { shards } = context;
  if (name === undefined)
    throw settingError(['tokenizer'], 'Missing. Give the folder or hub name of the model that you train.');
  const isSampled = hasLogprobs(shape.columns, options);
  if (isSampled) checkLogprobs(options, shape.columns);
  const tokenizer = await atSetting(['tokenizer'], () =>
    openTokenizer(name, context.folder, context.stopped),
  );
  const sequencer = new Sequencer(tokenizer);
  const added = columnsOf(encodingSchema.shape);
  const columns = { ...shape.columns, ...added };
  const { messages, toolsColumn } = spellingOf(format.dialect, shape.columns);
  const query = `select _row, problem_id, ${messages('_prompt')} as prompt, ${messages('_completion')} as completion${toolsColumn},
    reply, reasoning, status, _unfit as unfit
    ${isSampled ? ', logprobs' : ''} ${advantageSql(shape.columns, options)}
    from ${examplesSql(format, options, shape)}`;

  function encode(row: Row): Encoding {
    const { unfit, advantage, step_rewards } = row;
    try {
      if (unfit !== null) throw new Unfit(unfit);
      if (advantage === null) throw new Unfit('it has no advantage');
      const sequence = isSampled ? sequencer.sampled(row) : sequencer.templated(row);
      if (sequence.tokens.length > maxTokens) throw new Unfit(`longer than "maxTokens" (${maxTokens})`);
      const advantages =
        advantage === undefined
          ? step_rewards && spreadOverTokens(sequence.mask, step_rewards)
          : sequence.mask.map((token) => (token === UNTRAINED ? 0 : advantage));
      return { _encoded: { ...sequence, advantages }, _fault: null };
    } catch (error) {
      if (!(error instanceof Unfit)) throw error;
      return { _encoded: null, _fault: error.message };
    }
  }

  return {
    key: [tokenizer.hash, query, options.maxTokens],
    columns,
    async apply(input) {
      const rows = `(select ${conform(input.columns, shape.columns)}, file_row_number as _row from ${shards.relation(input)})`;
      const output = new Extension<Encoding>(shards, input, added);
      for (const row of await shards.read<Row>(over(rows, query))) {
        output.add(row._row, row._row, encode(row), row.problem_id);
        // Calls to models share this thread.
        await yieldTurn();
      }
      return output.write(columns);
    },
  };
}

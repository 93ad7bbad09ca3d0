import type { Columns } from '../../../schemas/columns.ts';
import { settingError } from '../../../schemas/errors.ts';
import type { Faults } from '../faults.ts';
import { UNITS } from '../units.ts';
import { type Format, promptText } from './format.ts';

function faults({ step_lines }: Columns): Faults {
  if (!step_lines)
    throw settingError(
      [],
      'This format needs single replies whose task judges their steps, as "arithmetic" does.',
    );
  return [['coalesce(len(step_lines), 0) = 0', 'the reply has no step that its task could judge']];
}

const LINES = 'string_split(reply, chr(10))';
const text = (lines: string): string =>
  `trim(array_to_string(${lines}, chr(10)), ' ' || chr(9) || chr(10) || chr(13))`;

/** A step is a judged line, with the lines that lead up to it. What follows a wrong one has no label, and is cut. */
const STEPS = `list_transform(step_lines, lambda _line, _n: ${text(`${LINES}[if(_n = 1, 0, step_lines[_n - 1]) + 1:_line]`)})`;
const ENDING = text(`${LINES}[step_lines[-1] + 1:]`);
const HAS_ENDING = `first_error_step is null and ${ENDING} != ''`;
const IS_RIGHT = 'coalesce(correct, reward >= 0.5)';
/** A last step that ends the reply also holds its answer. */
const LABELS = `list_transform(step_lines, lambda _line, _n: _n < len(step_lines) or ${HAS_ENDING} or (first_error_step is null and ${IS_RIGHT}))`;

export const STEPWISE: Format = {
  summary:
    'Each row is a `prompt`, the steps of a reply in `completions`, and in `labels` whether each is right.',
  needs: 'results',
  unit: {
    ...UNITS.reply,
    options: ['system', 'shuffle', 'include'],
    keeps: [...UNITS.reply.keeps, 'reply', 'step_lines', 'first_error_step'],
  },
  faults,
  select:
    () => `${promptText('_prompt')} as prompt, ${STEPS} || if(${HAS_ENDING}, [${ENDING}], []) as completions,
    ${LABELS} || if(${HAS_ENDING}, [${IS_RIGHT}], []) as labels`,
  shares: () => ({ 'Replies with a wrong step': 'first_error_step is not null' }),
};

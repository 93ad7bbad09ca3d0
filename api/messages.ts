// What the command line needs in order to speak, without loading any engine.

export { showSetting } from '../schemas/changes.ts';
export { codeOf, Halt, UsageError } from '../schemas/errors.ts';
export { asSpreadsheetText } from '../schemas/spreadsheet.ts';
export { rowsIn } from '../schemas/tally.ts';
export { formatCount, formatDollars, formatDuration, plural, preview } from '../schemas/text.ts';

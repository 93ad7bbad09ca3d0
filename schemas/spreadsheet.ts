/** A spreadsheet would run text that starts like a formula, unless it is a plain number. DuckDB reads these patterns too. */
export const FORMULA_START = /^[=+\-@\t\r]/;
export const PLAIN_NUMBER = /^-?\d+(?:\.\d+)?$/;

export const asSpreadsheetText = (text: string): string =>
  FORMULA_START.test(text) && !PLAIN_NUMBER.test(text) ? `'${text}` : text;

import { quoteText } from '../../store/sql.ts';

/** SQL conditions, each with the reason that it gives to leave a row out. The first that holds counts. */
export type Faults = [condition: string, reason: string][];

export const reasonSql = (faults: Faults): string =>
  faults.length === 0
    ? 'null::varchar'
    : `case ${faults.map(([condition, reason]) => `when ${condition} then ${quoteText(reason)}`).join(' ')} end`;

import { quoteText } from '../../store/sql.ts';

/**
 * A group's split depends on its id alone, not on the seed or the other rows.
 * So it keeps its split as the dataset grows, and one night's test rows are never another's training rows.
 */
export function splitSql(shares: Record<string, number>): string {
  const point = `('0x' || left(sha256(group_id), 12))::bigint / ${2 ** 48}`;
  const splits = Object.entries(shares)
    .filter(([, share]) => share > 0)
    .sort(([a], [b]) => (a < b ? -1 : 1));
  let edge = 0;
  const cases = splits.map(([name, share], index) => {
    edge += share;
    return `when ${index === splits.length - 1 ? 'true' : `${point} < ${edge}`} then ${quoteText(name)}`;
  });
  return `case ${cases.join(' ')} end`;
}

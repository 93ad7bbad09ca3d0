/** Past this many degrees of freedom, a series in 1/df gives Student's t to five places. */
const TABLED = 40;

async function t95(): Promise<string> {
  const { studentt } = (await import('jstat')).default;
  const table = Array.from({ length: TABLED }, (_, index) => studentt.inv(0.975, index + 1).toFixed(8));
  return `t95(df) as case when df > ${TABLED} then 1.95996398 + 2.372272 / df + 2.8225 / df ** 2 + 2.556 / df ** 3
  when df >= 1 then [${table.join(', ')}][df::integer]::double end`;
}

// The product form, as logarithms of factorials, which neither overflows nor needs a list.
const PASS_AT_K = `pass_at_k(n, c, k) as case when n < k then null when n - c < k then 1.0 when c = 0 then 0.0
  else 1 - exp(lgamma(n - c + 1) - lgamma(n - c - k + 1) - lgamma(n + 1) + lgamma(n - k + 1)) end`;

// Each row is one cluster, with the sum and the number of its scores. The square is expanded, so one pass does.
const CLUSTERED_SE = `clustered_se(total, n) as case when count(total) >= 2 then sqrt(greatest(0,
    sum(total::double ** 2) - 2 * sum(total) / sum(n) * sum(total::double * n) + (sum(total) / sum(n)) ** 2 * sum(n::double ** 2)
  ) * count(total) / (count(total) - 1)) / sum(n) end`;

const MARGIN95 = 'margin95(total, n) as t95(count(total) - 1) * clustered_se(total, n)';

/** The statements that define the statistics which a query names, or all of them. */
export async function macrosFor(query?: string): Promise<string[]> {
  const names = (pattern: RegExp): boolean => query === undefined || pattern.test(query);
  const macros = [
    ...(names(/pass_at_k/i) ? [PASS_AT_K] : []),
    ...(names(/t95|clustered_se|margin95/i) ? [await t95(), CLUSTERED_SE, MARGIN95] : []),
  ];
  return macros.map((macro) => `create or replace macro ${macro}`);
}

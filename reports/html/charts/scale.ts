/** Charts place their marks in percent, so that they fit any width while text keeps its size. */
export type Scale = (value: number) => string;

export function scaleOf([low, high]: readonly [number, number], [from, to] = [0, 100]): Scale {
  return (value) => {
    const share = high === low ? 0.5 : Math.min(1, Math.max(0, (value - low) / (high - low)));
    return `${Number((from + share * (to - from)).toFixed(2))}%`;
  };
}

/** About five round numbers that take in a range. */
export function roundTicks(low: number, high: number, areWhole = false): number[] {
  if (high - low <= 1e-9 * Math.max(1, Math.abs(high)))
    return roundTicks(Math.min(0, low), Math.max(high, low < 0 ? 0 : 1), areWhole);
  const rough = (high - low) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const round = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const step = areWhole ? Math.max(1, round) : round;
  const [first, last] = [Math.floor(low / step + 1e-9), Math.ceil(high / step - 1e-9)];
  return Array.from({ length: last - first + 1 }, (_, index) =>
    Number(((first + index) * step).toPrecision(12)),
  );
}

export function tickText(value: number): string {
  const [size, unit] = (
    [
      [1e9, 'B'],
      [1e6, 'M'],
      [1e4, 'k'],
    ] as const
  ).find(([least]) => Math.abs(value) >= least) ?? [1, ''];
  return `${Number((value / (unit === 'k' ? 1e3 : size)).toPrecision(5))}${unit}`;
}

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

/** Gives each measure's values. They take turns, so that a change in the machine's load hits all alike. */
export async function inTurns(repeat, measures) {
  const values = measures.map(() => []);
  for (let round = 1; round <= repeat; round++) {
    console.error(`  round ${round} of ${repeat}`);
    for (const [index, measure] of measures.entries()) values[index].push(await measure());
  }
  return values;
}

/** One line of at most `length` characters, safe for a terminal, that never cuts a surrogate pair. */
export function preview(text: string, length = 80): string {
  const line = text.slice(0, length * 8).replace(/[\s\p{Cc}]+/gu, ' ');
  const characters = [...line.trim().toWellFormed()];
  const whole = characters.length <= length && text.length <= length * 8;
  return whole ? characters.join('') : `${characters.slice(0, length - 1).join('')}…`;
}

export function formatCount(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function plural(count: number, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

export function formatDollars(dollars: number): string {
  return `$${dollars.toFixed(dollars > 0 && dollars < 0.1 ? 4 : 2)}`;
}

export function formatDuration(seconds: number): string {
  if (seconds < 9.95) return `${seconds.toFixed(1)} s`;
  if (seconds < 120) return `${Math.round(seconds)} s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min`;
  return seconds < 172_800 ? `${Math.round(seconds / 3600)} h` : `${Math.round(seconds / 86_400)} days`;
}

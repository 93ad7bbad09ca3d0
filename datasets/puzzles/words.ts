/** "1, 2 and 3". */
export function listed(items: readonly (string | number)[], last = 'and'): string {
  let text = String(items[0] ?? '');
  for (let index = 1; index < items.length; index++)
    text += `${index === items.length - 1 ? ` ${last}` : ','} ${items[index]}`;
  return text;
}

export const upTo = (count: number): number[] => Array.from({ length: count }, (_, index) => index);

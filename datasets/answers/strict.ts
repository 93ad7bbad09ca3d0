/** The reply as one JSON value, bare or in a code fence that spans all of it. Anything else gives nothing. */
export function readJson(reply: string, parse: (text: string) => unknown = JSON.parse): unknown {
  const text = reply.trim();
  try {
    return parse(/^```(?:json)?[ \t]*\r?\n(.*)\n[ \t]*```$/is.exec(text)?.[1] ?? text);
  } catch {
    return undefined;
  }
}

/**
 * What stands in the reply's one pair of `<name>` tags. A pair that is mismatched, unclosed, repeated or empty
 * gives nothing.
 */
export function readTag(reply: string, name: string): string | undefined {
  const [open, close] = [`<${name}>`, `</${name}>`];
  const [opened, closed] = [reply.split(open), reply.split(close)];
  if (opened.length !== 2 || closed.length !== 2) return undefined;
  const end = (opened[1] as string).indexOf(close);
  return (end >= 0 && opened[1]?.slice(0, end).trim()) || undefined;
}

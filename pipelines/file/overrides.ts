import { UsageError } from '../../schemas/errors.ts';
import { isPlainObject } from '../../schemas/hash.ts';
import { parseYaml, type Source } from './source.ts';

/** Reads `key=value` arguments. A value is read as in a pipeline file, or as plain text if that fails. */
export function parseAssignments(assignments: readonly string[], flag: string): Record<string, unknown> {
  return Object.fromEntries(
    assignments.map((assignment) => {
      const [, key, text = ''] = /^([^=]+)=(.*)$/s.exec(assignment) ?? [];
      if (key === undefined) throw new UsageError(`${flag} ${assignment}: give it as key=value.`);
      // Prose such as "Reply with: a number #1" would pass for YAML, and lose its end.
      const isData = /^(?:[[{"'].*|[^\s:#]+)$/s.test(text);
      try {
        return [key, isData ? parseYaml(text, flag).content : text];
      } catch {
        return [key, text];
      }
    }),
  );
}

function withValue(node: unknown, [key, ...rest]: string[], value: unknown): unknown {
  if (key === undefined) return value ?? undefined;
  if (Array.isArray(node) && key in node)
    return node.with(Number(key), withValue(node[Number(key)], rest, value));
  const fields = isPlainObject(node) ? node : {};
  const changed = {
    ...fields,
    [key]: withValue(Object.hasOwn(fields, key) ? fields[key] : undefined, rest, value),
  };
  return Object.fromEntries(Object.entries(changed).filter(([, field]) => field !== undefined));
}

/** Applies `--set`. Keys are dotted paths, and null removes a setting. */
export function withOverrides(source: Source, overrides: Record<string, unknown>): Source {
  const content = Object.entries(overrides).reduce(
    (node, [path, value]) => withValue(node, path.split('.'), value),
    source.content,
  );
  return {
    ...source,
    content,
    locate(path) {
      const dotted = `${path.join('.')}.`;
      const given = Object.keys(overrides).find((key) => dotted.startsWith(`${key}.`));
      return given ? `--set ${given}` : source.locate(path);
    },
  };
}

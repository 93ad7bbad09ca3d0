import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import { messageOf, type SettingPath, UsageError } from '../../schemas/errors.ts';
import { unknownName } from '../../schemas/names.ts';
import type { PipelineInput } from '../../schemas/pipeline.ts';
import { isCodePath } from '../code/load-code.ts';

const READY_MADE = fileURLToPath(new URL('../ready-made/', import.meta.url));

/** A pipeline as it was written. */
export interface Source {
  content: unknown;
  /** The pipeline's name, if it gives none. */
  name: string;
  /** Relative paths start here. */
  folder: string;
  /** The file and line of a setting, or of the nearest thing around it. */
  locate(path: SettingPath): string;
}

// In `{ baseUrl: ${URL} }` YAML would take the braces for its own, so they are hidden from it.
const hideVariables = (text: string): string => text.replace(/\$\{(\w+)\}/g, '$\ue000$1\ue001');
const showVariables = (text: string): string => text.replace(/\$\ue000(\w+)\ue001/g, '$${$1}');

/** JSON is YAML too. */
export function parseYaml(text: string, label: string): Pick<Source, 'content' | 'locate'> {
  const lineCounter = new LineCounter();
  const document = parseDocument(hideVariables(text), { lineCounter, merge: true, prettyErrors: false });
  const at = (offset: number): string => `${label}:${lineCounter.linePos(offset).line}`;
  const [error] = document.errors;
  if (error) {
    const remedy =
      error.code === 'DUPLICATE_KEY'
        ? 'Remove one of them.'
        : 'Check the indentation, and quote text that holds ": ", "#" or brackets.';
    throw new UsageError(`${at(error.pos[0])}: ${error.message}. ${remedy}`);
  }

  function locate(path: SettingPath): string {
    let node: unknown = document.contents;
    let offset = 0;
    for (const key of path) {
      const pair = isMap(node)
        ? node.items.find((item) => isScalar(item.key) && String(item.key.value) === String(key))
        : undefined;
      node = isSeq(node) ? node.items[Number(key)] : pair?.value;
      const marker = pair?.key ?? node;
      if (!isNode(marker)) break;
      offset = marker.range?.[0] ?? offset;
    }
    return at(offset);
  }

  try {
    return {
      content: document.toJS({
        reviver: (_, value) => (typeof value === 'string' ? showVariables(value) : value),
      }),
      locate,
    };
  } catch (aliasError) {
    throw new UsageError(`${label}: ${messageOf(aliasError)}`);
  }
}

/** Code has no tree to walk, so each key is looked for after the one before it. */
function locateInCode(text: string, label: string, path: SettingPath): string {
  let offset = 0;
  for (const key of path) {
    const found = text
      .slice(offset)
      .search(new RegExp(`(?<![\\w-])['"]?${String(key).replace(/\W/g, '.')}['"]?\\s*:`));
    if (found >= 0) offset += found;
  }
  return `${label}:${text.slice(0, offset).split('\n').length}`;
}

/** Takes a file, the name of a ready-made pipeline, or a pipeline in hand. */
export async function readSource(pipeline: string | PipelineInput): Promise<Source> {
  const here = process.cwd();
  if (typeof pipeline !== 'string')
    return { content: pipeline, name: 'pipeline', folder: here, locate: () => '' };
  if (!statSync(pipeline, { throwIfNoEntry: false })?.isFile()) {
    const names = readdirSync(READY_MADE).map((file) => basename(file, '.yaml'));
    if (!names.includes(pipeline))
      throw new UsageError(
        `There is no file ${resolve(pipeline)}. ${unknownName('ready-made pipeline', pipeline, names)}`,
      );
    return {
      ...parseYaml(readFileSync(join(READY_MADE, `${pipeline}.yaml`), 'utf8'), pipeline),
      name: pipeline,
      folder: here,
    };
  }

  const path = resolve(pipeline);
  const place = { name: basename(path, extname(path)), folder: dirname(path) };
  let text: string;
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    throw new UsageError(`Cannot read ${pipeline} as UTF-8 text: ${messageOf(error)}. Save it as UTF-8.`);
  }
  if (!isCodePath(path)) return { ...parseYaml(text, pipeline), ...place };
  const { value } = await (await import('../code/user-code.ts')).loadUserCode(path);
  return { content: value, locate: (setting) => locateInCode(text, pipeline, setting), ...place };
}

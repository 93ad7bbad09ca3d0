import { z } from 'zod';
import { type SettingPath, settingError } from '../../schemas/errors.ts';
import { isPlainObject } from '../../schemas/hash.ts';
import { MODEL_SCHEMAS, type ModelSettings } from '../../schemas/model.ts';
import { parseSettings } from '../../schemas/validate.ts';

const VARIABLE = /\$\{(\w+)\}/g;

function expand(value: unknown, path: SettingPath): unknown {
  if (Array.isArray(value)) return value.map((item, index) => expand(item, [...path, index]));
  if (isPlainObject(value))
    return Object.fromEntries(
      Object.entries(value).map(([key, field]) => [key, expand(field, [...path, key])]),
    );
  if (typeof value !== 'string') return value;
  const text = value.replace(VARIABLE, (_, name: string) => {
    const found = process.env[name];
    if (!found) throw settingError(path, `Set the environment variable ${name}.`);
    return found;
  });
  // The environment holds only text, so a setting that takes no text is read as a number.
  const shapes = Object.values(MODEL_SCHEMAS).map((schema): z.core.$ZodShape => schema.shape);
  const wantsNumber =
    path[0] === 'price' ||
    shapes.some((shape) => {
      const field = shape[String(path[0])];
      return field && !z.safeParse(field, text).success && z.safeParse(field, Number(text)).success;
    });
  return text !== value && wantsNumber ? Number(text) : text;
}

export interface DeclaredModel {
  settings: ModelSettings;
  /** The settings for the run's manifest, with nothing from the environment or an address's query in them. */
  shown: Record<string, unknown>;
}

export function readModel(written: { provider: keyof typeof MODEL_SCHEMAS }): DeclaredModel {
  const schema: z.ZodType<ModelSettings> = MODEL_SCHEMAS[written.provider];
  const settings = parseSettings(schema, expand(written, []));
  const shown: Record<string, unknown> = { ...settings, ...written };
  const withoutQuery = (url: unknown): string => String(url).replace(/\?.*/s, '');
  const { baseUrl } = shown;
  if (baseUrl) shown.baseUrl = Array.isArray(baseUrl) ? baseUrl.map(withoutQuery) : withoutQuery(baseUrl);
  return { settings, shown };
}

import { type LocalSettings, type OpenAiSettings, samplingOf } from '../schemas/model.ts';
import { type CallContext, Model } from './model.ts';

/** Checks a model's settings and finds its identity. It makes no call. Paths are relative to `folder`. */
export async function openModel(
  name: string,
  settings: OpenAiSettings | LocalSettings,
  folder: string,
  context: CallContext,
): Promise<Model> {
  const provider =
    settings.provider === 'openai'
      ? await (await import('./openai/provider.ts')).openAiProvider(name, settings, context)
      : await (await import('./local/provider.ts')).localProvider(settings, folder, context);
  provider.check?.(settings);
  return new Model(name, samplingOf(settings), provider, context);
}

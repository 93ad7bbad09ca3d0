import { atSetting, settingError } from '../../schemas/errors.ts';
import type { SettingsOf } from '../../schemas/pipeline.ts';
import type { PlanStage } from '../stage.ts';
import { TaskSetup } from '../task-setup.ts';
import { planFiles } from './from-files.ts';
import { planReplies } from './from-replies.ts';

export const plan: PlanStage<SettingsOf<'load'>> = async (settings, context) => {
  const given = (['path', 'rows', 'from'] as const).filter((key) => settings[key] !== undefined);
  if (given.length !== 1) {
    throw settingError(
      [given[1] ?? 'path'],
      'Give one of "path" (files), "rows" (a list in this file) and "from" (a stage whose replies hold problems).',
    );
  }
  const idle = (settings.from ? (['group', 'decimal', 'rounds'] as const) : (['list'] as const)).find(
    (key) => settings[key],
  );
  if (idle) throw settingError([idle], `It has no meaning beside "${given[0]}". Remove it.`);
  const code = await atSetting(['task'], () => context.task(settings.task));
  const setup = await TaskSetup.of(code, settings.options, context.folder);
  return (settings.from ? planReplies : planFiles)(settings, setup, context);
};

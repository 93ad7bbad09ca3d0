import { statSync } from 'node:fs';
import { z } from 'zod';
import { readSource } from '../pipelines/file/source.ts';
import type { Workspace } from '../reports/query.ts';
import { checkSections } from '../reports/sections.ts';
import { describeFault, SettingError, UsageError } from '../schemas/errors.ts';
import type { Manifest } from '../schemas/manifest.ts';
import { type ReportSection, sectionSchema } from '../schemas/report.ts';
import { parseSettings } from '../schemas/validate.ts';
import { assertHasRows } from '../store/runs.ts';

const fileSchema = z.looseObject({ sections: z.array(sectionSchema) });

/** The sections in a file, checked against the run that they are to show. */
export async function readSections(
  file: string,
  workspace: Workspace,
  run: Manifest,
): Promise<ReportSection[]> {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile())
    throw new UsageError(`--sections: There is no file ${file}.`);
  assertHasRows(run);
  const { content, locate } = await readSource(file);
  const isBare = Array.isArray(content);
  try {
    const { sections } = parseSettings(fileSchema, isBare ? { sections: content } : content);
    await checkSections(sections, workspace, run);
    return sections;
  } catch (error) {
    if (!(error instanceof SettingError)) throw error;
    const lines = error.faults.map(
      (fault) => `${locate(fault.path.slice(Number(isBare)))}: ${describeFault(fault)}`,
    );
    throw new UsageError(lines.join('\n'));
  }
}

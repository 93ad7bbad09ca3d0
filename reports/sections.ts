import { atSetting, settingError } from '../schemas/errors.ts';
import type { Manifest } from '../schemas/manifest.ts';
import { unknownName } from '../schemas/names.ts';
import { listed, type ReportSection } from '../schemas/report.ts';
import { subquery } from '../store/sql.ts';
import { queryRun, type Workspace } from './query.ts';

const NUMBER = /^(U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(.*\))$/;

/** Refuses a section whose query is wrong, or whose chart names a column that it cannot draw. */
export async function checkSection(
  { sql, bars, line }: ReportSection,
  workspace: Workspace,
  run: Manifest,
): Promise<void> {
  const described = await atSetting(['sql'], () =>
    queryRun<{ column_name: string; column_type: string }>(
      workspace,
      run,
      `describe select * from ${subquery(sql)}`,
    ),
  );
  const types = new Map(described.map((column) => [column.column_name, column.column_type]));
  const uses = [
    { path: ['bars'], names: bars, isDrawn: true },
    { path: ['line', 'x'], names: line?.x },
    { path: ['line', 'y'], names: line?.y, isDrawn: true },
    { path: ['line', 'by'], names: line?.by },
  ];
  for (const { path, names, isDrawn } of uses) {
    for (const name of listed(names)) {
      const type = types.get(name);
      if (type === undefined) throw settingError(path, unknownName('column', name, [...types.keys()]));
      if (isDrawn && !NUMBER.test(type))
        throw settingError(
          path,
          `"${name}" is ${type}, and only numbers can be drawn. Cast it with ::double.`,
        );
    }
  }
}

/** Binds each section against the views of a run, which need have no rows yet. */
export async function checkSections(
  sections: readonly ReportSection[],
  workspace: Workspace,
  planned: Manifest,
): Promise<void> {
  for (const [index, section] of sections.entries())
    await atSetting(['sections', index], () => checkSection(section, workspace, planned));
}

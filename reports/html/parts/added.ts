import { listed, type ReportSection } from '../../../schemas/report.ts';
import { checkSection } from '../../sections.ts';
import { lineCharts, MAX_POINTS } from '../charts/lines.ts';
import { type Row, rowsTable } from '../charts/table.ts';
import { figure, MAX_TABLE_ROWS, type Subject } from '../figure.ts';
import type { Content } from '../markup.ts';

const withoutStage = ({ stage: _, ...rest }: Row): Row => rest;

function added(subject: Subject, section: ReportSection, isOfTask: boolean): Promise<Content> {
  const { title, note, sql, bars, line } = section;
  const { workspace, run } = subject;
  return figure<Row>(subject, {
    title,
    caption: note,
    sql,
    maxRows: line ? MAX_POINTS : MAX_TABLE_ROWS,
    whenEmpty: isOfTask ? undefined : 'Its query gave no rows.',
    async draw(rows) {
      if (isOfTask) await checkSection(section, workspace, run);
      const isOneStage = isOfTask && rows.every(({ stage }) => stage === rows[0]?.stage);
      return [
        line && lineCharts(rows, { x: line.x, y: listed(line.y), by: listed(line.by) }, run),
        (bars || !line) &&
          rowsTable(
            rows.slice(0, MAX_TABLE_ROWS).map((row) => (isOneStage ? withoutStage(row) : row)),
            listed(bars),
          ),
      ];
    },
  });
}

/** The pipeline's own sections, and then those of its tasks, each once. */
export async function addedSections(subject: Subject): Promise<Content[]> {
  const { sections, stages } = subject.run;
  const ofTasks = new Map(
    stages.flatMap((stage) => stage.sections ?? []).map((one) => [JSON.stringify(one), one]),
  );
  const shown: Content[] = [];
  for (const section of sections) shown.push(await added(subject, section, false));
  for (const section of ofTasks.values()) shown.push(await added(subject, section, true));
  return shown;
}

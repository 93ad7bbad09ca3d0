/** Markup that is already safe. Anything else that goes into a page is escaped. */
export class Markup {
  constructor(readonly text: string) {}
}

export type Content = Markup | string | number | null | undefined | false | Content[];

function render(content: Content): string {
  if (content instanceof Markup) return content.text;
  if (Array.isArray(content)) return content.map(render).join('');
  if (content === null || content === undefined || content === false) return '';
  return String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function html(parts: TemplateStringsArray, ...contents: Content[]): Markup {
  return new Markup(parts.map((part, index) => part + render(contents[index])).join(''));
}

export interface Column<Row> {
  title: string;
  cell(row: Row): Content;
  isNumber?: boolean;
}

export function table<Row>(rows: readonly Row[], columns: (Column<Row> | false)[]): Markup {
  const shown = columns.filter((column) => column !== false);
  const kind = (column: Column<Row>): string => (column.isNumber ? 'number' : 'text');
  const head = shown.map((column) => html`<th class="${kind(column)}">${column.title}</th>`);
  const body = rows.map(
    (row) =>
      html`<tr>${shown.map((column) => html`<td class="${kind(column)}">${column.cell(row)}</td>`)}</tr>`,
  );
  return html`<div class="scroll"><table><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table></div>`;
}

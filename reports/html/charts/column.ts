import type { Content } from '../markup.ts';

export interface Column<Row> {
  title: string;
  kind: 'name' | 'text' | 'verdict' | 'number' | 'chart';
  cell(row: Row): Content;
}

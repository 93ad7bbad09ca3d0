import { dataFile } from './files.ts';
import type { Survey } from './survey.ts';

export interface DatasetEntry {
  name: string;
  split: string;
  file: string;
}

/** LLaMA-Factory takes one file or a whole folder as a dataset, and our splits share a folder. So each file has an entry. */
export const datasetEntries = (stage: string, { splits }: Survey, extension: string): DatasetEntry[] =>
  splits.flatMap(({ name: split, files }) =>
    Array.from({ length: files }, (_, index) => ({
      name: `${stage}_${split}${files > 1 ? `_${index}` : ''}`,
      split,
      file: dataFile(split, index, files, extension),
    })),
  );

export function datasetInfo(entries: DatasetEntry[], layout: object): string {
  const info = Object.fromEntries(entries.map(({ name, file }) => [name, { file_name: file, ...layout }]));
  return `${JSON.stringify(info, null, 2)}\n`;
}

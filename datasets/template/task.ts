import { z } from 'zod';
import { settingError } from '../../schemas/errors.ts';
import { canonicalJson } from '../../schemas/hash.ts';
import { columnKey } from '../../schemas/names.ts';
import type { Message } from '../../schemas/rows.ts';
import { defineTask } from '../../schemas/task.ts';
import { PAIRWISE } from '../judges/pairwise.ts';
import { VR_CLI } from '../likelihood/vr-cli.ts';
import { columnsOfCriterion, criteria, rolesOfCriterion } from './criteria.ts';
import { columnsIn, fill, type Row, templateText } from './placeholders.ts';
import { scoreByCriteria } from './score.ts';

const promptColumns = ({ system, prompt }: { system?: string; prompt: string }): string[] => [
  ...columnsIn(system),
  ...columnsIn(prompt),
];

export default defineTask({
  name: 'template',
  summary: "A prompt over your file's columns, and criteria chosen in the pipeline. It needs no code.",
  options: {
    problem: {
      ignore: z
        .array(z.string())
        .default([])
        .describe('Columns that are no part of the problem, such as a row number'),
    },
    prompt: {
      prompt: templateText
        .refine(
          (text) => columnsIn(text).length > 0,
          'It names no column. Write one in double braces, as in {{question}}.',
        )
        .default('{{prompt}}')
        .describe("The user's message, where {{column}} stands for a cell"),
      system: templateText.optional().describe('A system message, written the same way'),
    },
    score: { criteria },
  },
  roles: (options) => [...new Set(Object.values(options.criteria).flatMap(rolesOfCriterion))],
  data: z.object<Record<string, z.ZodString>>({}).catchall(z.string()),
  source: {
    columns: {},
    named(options) {
      const named = [
        ...promptColumns(options),
        ...Object.values(options.criteria ?? {}).flatMap(columnsOfCriterion),
      ];
      const needed = options.ignore.find((name) => named.includes(columnKey(name)));
      if (needed !== undefined)
        throw settingError(['options'], `"${needed}" is in use, so take it out of "ignore".`);
      return named;
    },
    read(row: Row, { ignore }) {
      const ignored = ignore.map(columnKey);
      return Object.fromEntries(Object.entries(row).filter(([name]) => !ignored.includes(name)));
    },
  },
  // Any column may be a gold, so rows that differ are all kept. Those that ask the same share a split.
  fingerprint: (row, options) => ({
    question: canonicalJson(row),
    answer: '',
    group: canonicalJson([...new Set(promptColumns(options))].sort().map((name) => row[name])),
  }),
  prompt(row, { system, prompt }) {
    const asked: Message = { role: 'user', content: fill(prompt, row) };
    return system === undefined ? [asked] : [{ role: 'system', content: fill(system, row) }, asked];
  },
  answer: (row) => row.answer ?? null,
  score: scoreByCriteria,
  weights: (options) =>
    Object.fromEntries(Object.entries(options.criteria).map(([name, { weight }]) => [name, weight])),
  compares: (options) => Object.values(options.criteria).some(({ use }) => use === 'pairwise'),
  adds: { ...PAIRWISE.adds, ...VR_CLI.adds },
  report: [...PAIRWISE.report, ...VR_CLI.report],
});

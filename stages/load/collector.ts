import type { Columns } from '../../schemas/columns.ts';
import type { Shard } from '../../schemas/manifest.ts';
import type { Options } from '../../schemas/options.ts';
import type { Problem } from '../../schemas/rows.ts';
import { preview } from '../../schemas/text.ts';
import type { Shards } from '../../store/shards.ts';
import { MAX_SHARD_LENGTH, type Spool } from '../../store/spool.ts';
import { quoteText } from '../../store/sql.ts';
import { IdTable } from '../id-table.ts';
import { mapInOrder } from '../in-order.ts';
import type { ReadProblem } from '../jobs/read.ts';
import type { Ledger } from '../ledger.ts';
import type { ReadRow } from './problem-reader.ts';

const SHARDS_AT_ONCE = 3;
const CONFLICT = 'conflicting duplicate';

interface Page {
  spool: Spool;
  firstOrdinal: number;
  problems: number;
  /** The ordinals of problems that a later row contradicted. */
  conflicts: number[];
}

/** What is the same for every row is left out, as is a `group_id` that is the problem's own id. */
type Row = Omit<Problem, 'origin' | 'task' | 'difficulty' | 'group_id'> & {
  group_id?: string;
  _place: string;
};

const questionOf = ({ messages }: Row): string => `"${preview(messages.at(-1)?.content ?? '', 50)}"`;

function conflictDetail(row: Row): string {
  const [question, answer] = [questionOf(row), row.answer];
  return answer === null
    ? `${question} has other data elsewhere.`
    : `${question} has the answer "${preview(answer, 30)}" here and another elsewhere.`;
}

/**
 * Gathers a file's problems into shards. A repeated question is kept once. One with two answers is not kept
 * at all, since either may be the wrong one; that is why no shard is written before the last row is read.
 */
export class Collector {
  hasRepeats = false;
  usesTools = false;
  private taken = 0;
  private readonly questions = new IdTable();
  private readonly conflicted = new Set<number>();
  private readonly pages: Page[] = [];

  constructor(
    private readonly shards: Shards,
    private readonly ledger: Ledger,
    private readonly shardSize: number,
  ) {}

  /** Takes the next row, which `fieldsOf` gives its other columns. A `group_id` among them wins over the task's. */
  take(
    row: ReadRow,
    fieldsOf: (cells: Options, place: string) => Options,
    holdsReply?: (cells: Options) => boolean,
  ): void {
    const ordinal = this.taken++;
    if (row.kind === 'bad') this.ledger.drop(row.bad.reason, row.place, row.bad.detail);
    if (row.kind === 'failed') this.ledger.lose(row.failure, row.place);
    if (row.kind !== 'problem') return;
    const { place, cells, problem } = row;
    const { problem_id, messages, tool_use, answer, data, trace, profile } = problem;
    this.usesTools ||= tool_use !== undefined;
    const fields: Row = Object.assign(fieldsOf(cells, place), {
      problem_id,
      ordinal,
      messages,
      tool_use,
      answer,
      data,
      _place: place,
    });
    // A file may have columns of these names, if its task has none.
    Object.assign(fields, trace && { trace }, profile && { profile });
    fields.group_id ??= problem.groupId;
    this.add(fields, problem, holdsReply?.(cells) ?? false);
  }

  /** With `holdsReply`, a repeated question is kept beside the first, as another sample of it. */
  private add(row: Row, { questionId, answerId }: ReadProblem, holdsReply: boolean): void {
    const known = this.questions.add(questionId, answerId, row.ordinal);
    if (!known) {
      const page = this.openPage(row.ordinal);
      page.problems++;
      page.spool.add(row);
      return;
    }
    const [firstAnswer, ordinal] = known;
    const page = this.pages.findLast(({ firstOrdinal }) => firstOrdinal <= ordinal) as Page;
    if (firstAnswer !== answerId && !this.conflicted.has(ordinal)) {
      this.conflicted.add(ordinal);
      page.conflicts.push(ordinal);
    }
    if (this.conflicted.has(ordinal)) this.ledger.drop(CONFLICT, row._place, conflictDetail(row));
    else if (!holdsReply)
      this.ledger.drop('duplicate', row._place, `${questionOf(row)} stands on an earlier row.`);
    else {
      this.hasRepeats = true;
      page.spool.add({ ...row, ordinal, _repeat: page.spool.rows });
      if (page !== this.pages.at(-1)) page.spool.flush();
    }
  }

  /** Gives each shard with the number of problems in it. */
  async write(
    columns: Columns,
    { origin, task }: Pick<Problem, 'origin' | 'task'>,
  ): Promise<{ shard: Shard; problems: number }[]> {
    const spooled = { ...columns, _place: 'VARCHAR', _repeat: 'BIGINT' };
    const filled = `${quoteText(origin)} as origin, ${quoteText(task)} as task, coalesce(group_id, problem_id) as group_id`;
    // Repeats take the first row's spelling of the problem, so that they share its id.
    const shared = ['problem_id', 'group_id', 'messages', 'answer', 'data'].map(
      (name) => `first(${name}) over same as ${name}`,
    );
    const unify = this.hasRepeats ? `replace (${shared.join(', ')})` : '';
    const order = this.hasRepeats
      ? 'window same as (partition by ordinal order by _repeat nulls first) order by ordinal, _repeat nulls first'
      : '';
    const written: { shard: Shard; problems: number }[] = [];
    const pages = mapInOrder(this.pages, SHARDS_AT_ONCE, async ({ spool, conflicts, problems }) => {
      const isConflict = `ordinal in (${[-1, ...conflicts].join(', ')})`;
      const query = `select messages, answer, _place from ${spool.relation(spooled)} where ${isConflict}`;
      const dropped = conflicts.length > 0 ? await this.shards.read<Row>(query) : [];
      const [shard] = await this.shards.writeSpool(
        spool,
        spooled,
        (rows) =>
          `select * exclude (_place, _repeat) ${unify} from (select * replace (${filled}) from ${rows}) where not ${isConflict} ${order}`,
      );
      return { shard, dropped, problems: problems - conflicts.length };
    });
    for await (const { shard, dropped, problems } of pages) {
      for (const row of dropped) this.ledger.drop(CONFLICT, row._place, conflictDetail(row));
      if (shard) written.push({ shard, problems });
      this.ledger.keep(shard?.rows ?? 0);
    }
    return written;
  }

  private openPage(ordinal: number): Page {
    const last = this.pages.at(-1);
    if (last && last.problems < this.shardSize && last.spool.length < MAX_SHARD_LENGTH) return last;
    last?.spool.flush();
    const page = { spool: this.shards.spool(), firstOrdinal: ordinal, problems: 0, conflicts: [] };
    this.pages.push(page);
    return page;
  }
}

import { availableParallelism } from 'node:os';
import { type DuckDBConnection, DuckDBInstance, type DuckDBResult, type DuckDBValue } from '@duckdb/node-api';
import type { Columns } from '../schemas/columns.ts';
import { damageIn, diskFull, isDiskFull, messageOf, UsageError } from '../schemas/errors.ts';

export interface DatabaseOptions {
  /** Where large sorts and joins spill. */
  spill?: string;
  /** Refuses every file, for checking users' SQL. */
  sealed?: boolean;
}

/** An in-memory DuckDB. Use it on the main thread only: stopping a worker during a query aborts the process. */
export class Database {
  private constructor(private readonly instance: DuckDBInstance) {}

  static async open({ spill = '', sealed = false }: DatabaseOptions = {}): Promise<Database> {
    const instance = await DuckDBInstance.create(':memory:', {
      autoinstall_known_extensions: 'false',
      autoload_known_extensions: 'false',
      memory_limit: process.env.ROLLMILL_SQL_MEMORY || '4GB',
      threads: String(sealed ? 1 : Math.min(8, availableParallelism())),
      temp_directory: spill,
      // It would keep every shard that was read in memory.
      enable_external_file_cache: 'false',
      enable_external_access: String(!sealed),
    });
    return new Database(instance);
  }

  /** Each piece of work has its own connection, with its own temporary views, so pieces run side by side. */
  async session<T>(work: (session: Session) => Promise<T>): Promise<T> {
    const session = await this.connect();
    try {
      return await work(session);
    } finally {
      session.close();
    }
  }

  async connect(): Promise<Session> {
    return new Session(await this.instance.connect());
  }

  close(): void {
    this.instance.closeSync();
  }
}

export class Session {
  constructor(private readonly connection: DuckDBConnection) {}

  /** Gives the number of rows that the last statement wrote. */
  async run(sql: string): Promise<number> {
    const result = await this.connection.run(sql);
    const { rowsChanged } = result;
    result.closeSync();
    return rowsChanged;
  }

  async values(sql: string): Promise<DuckDBValue[][]> {
    const result = await this.connection.run(sql);
    try {
      return await result.getRows();
    } finally {
      result.closeSync();
    }
  }

  stream(sql: string): Promise<DuckDBResult> {
    return this.connection.stream(sql);
  }

  /** All rows as plain objects. Going through JSON is faster than the binding's own conversion. */
  async objects<Row>(query: string): Promise<Row[]> {
    const rows = await this.values(`select to_json(_whole_row) from (${query}) _whole_row`);
    return rows.map(([json]) => JSON.parse(json as string) as Row);
  }

  async describe(relation: string): Promise<Columns> {
    const rows = await this.values(`describe select * from ${relation}`);
    return Object.fromEntries(rows.map(([name, type]) => [String(name), String(type)]));
  }

  close(): void {
    this.connection.closeSync();
  }
}

/** DuckDB's complaint about SQL that a user wrote, without its echo of the statement that we wrapped it in. */
export function sqlMistake(error: unknown): Error {
  if (isDiskFull(error)) return diskFull();
  return new UsageError(
    damageIn(error) ??
      messageOf(error)
        .split(/\n+LINE \d+:/)[0]
        ?.replace(/\s*\n\s*/g, ' ')
        .trim(),
  );
}

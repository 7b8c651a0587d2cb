export type Parameter = string | number | Uint8Array | null;
export type Row = Record<string, unknown>;

/** All that differs between SQLite and Postgres. */
export interface Database {
  /** For errors. It holds no password. */
  name: string;
  /** The real path of its file, if it has one. */
  file?: string;
  /** The column type for bytes, and an expression for the database's own time in milliseconds. */
  dialect: { bytes: string; now: string };
  /** One statement, committed when this resolves. Its parameters are written `$1`, `$2`. */
  query(sql: string, parameters: readonly Parameter[]): Promise<Row[]>;
  /** Runs statements in one transaction, while no other process does the same. */
  setUp(script: string): Promise<void>;
  tableNames(): Promise<string[]>;
  /** Whether the same statement may work in a moment. */
  isPassing(error: unknown): boolean;
  close(): Promise<void>;
}

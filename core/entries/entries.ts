import type { Directory } from "../chat/directory.ts";
import type { Actor } from "../chat/roles.ts";
import type { Table } from "../config/table.ts";
import type { Tx } from "../runtime/runtime.ts";

/** Names a `[section.id]` table. */
export interface EntryName {
  section: string;
  id: string;
}

interface Entry extends EntryName {
  /** As a file would have it: keys in snake_case, durations as text, no defaults filled in. */
  written: Table;
  /** Set if it is from a file, and so read-only. */
  file?: string;
  /** Of a stored one. It grows with each change. */
  version?: number;
}

export interface Edit extends EntryName {
  /** The whole new table. Without one the entry is deleted. */
  written?: Table;
  /** The version that the edit was made from, or 0 for a new entry. Absent if it was read in the same transaction. */
  basedOn?: number;
}

/** The entries of the config that are kept in the database. Features are given this as `entries`. */
export interface Entries {
  /** Holds off other edits until `tx` ends, so that what is written next is based on this. */
  read(tx: Tx, name: EntryName): Promise<Entry | undefined>;
  /** As the database has it, which this process may be a moment behind. It too holds off other edits. */
  directory(tx: Tx): Promise<Directory>;
  /**
   * Checks the actor's right and the whole resulting config, then stores and audits the edit. It is in effect in every
   * process just after the commit. Throws a `WordedRefusal` before it changes anything.
   */
  write(tx: Tx, edit: Edit, actor: Actor): Promise<void>;
}

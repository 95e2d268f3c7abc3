import { and, eq, inArray, sql } from "drizzle-orm";
import type { Db } from "../../../core/db/store.ts";
import { Refusal } from "../../../core/util/errors.ts";
import { MB, type SandboxLimits } from "./config.ts";
import { foldersOf } from "./paths.ts";
import { workspaceFiles } from "./tables.ts";

export interface WorkspaceFile {
  path: string;
  content: Buffer;
  /** When absent, a file keeps what it had. */
  executable?: boolean;
}

export interface Changes {
  written: WorkspaceFile[];
  removed?: string[];
}

export const describeCapacity = ({ workspace_mb, max_files }: SandboxLimits): string =>
  `The workspace holds at most ${workspace_mb} MB in ${max_files} files.`;

/** One session's files. They are rows, so they follow the session to any worker and no path ever reaches a disk. */
export class Workspace {
  readonly #db: Db;
  readonly #limits: SandboxLimits;
  readonly #sessionId: string;

  constructor(db: Db, limits: SandboxLimits, sessionId: string) {
    this.#db = db;
    this.#limits = limits;
    this.#sessionId = sessionId;
  }

  list(db = this.#db): Promise<{ path: string; sizeBytes: number }[]> {
    const { path, content } = workspaceFiles;
    return db
      .select({ path, sizeBytes: sql<number>`octet_length(${content})` })
      .from(workspaceFiles)
      .where(this.#rows())
      .orderBy(path);
  }

  all(): Promise<WorkspaceFile[]> {
    return this.#db.select().from(workspaceFiles).where(this.#rows()).orderBy(workspaceFiles.path);
  }

  async read(path: string, db = this.#db): Promise<Buffer> {
    const [file] = await db
      .select()
      .from(workspaceFiles)
      .where(this.#rows([path]));
    if (!file) throw new Refusal(404, "no_such_file", `The workspace has no file ${path}. List its files with glob.`);
    return file.content;
  }

  /** Makes all of the changes or none. `plan` sees the files as no other writer can change them. */
  change(plan: (read: (path: string) => Promise<Buffer>) => Changes | Promise<Changes>): Promise<void> {
    return this.#db.transaction(async (tx) => {
      await tx.execute(sql`select pg_advisory_xact_lock(hashtextextended(${`workspace:${this.#sessionId}`}, 0))`);
      const { written, removed = [] } = await plan((path) => this.read(path, tx));
      if (removed.length > 0) await tx.delete(workspaceFiles).where(this.#rows(removed));
      for (const { path, ...file } of written) {
        await tx
          .insert(workspaceFiles)
          .values({ sessionId: this.#sessionId, path, ...file })
          .onConflictDoUpdate({ target: [workspaceFiles.sessionId, workspaceFiles.path], set: file });
      }
      if (written.length > 0) await this.#checkShape(tx);
    });
  }

  async #checkShape(tx: Db): Promise<void> {
    const files = await this.list(tx);
    const totalBytes = files.reduce((sum, { sizeBytes }) => sum + sizeBytes, 0);
    if (files.length > this.#limits.max_files || totalBytes > this.#limits.workspace_mb * MB) {
      throw new Refusal(413, "workspace_full", `${describeCapacity(this.#limits)} Nothing was saved; make room first.`);
    }
    const folders = new Set(files.flatMap(({ path }) => foldersOf(path)));
    const clash = files.find(({ path }) => folders.has(path));
    if (clash) {
      throw new Refusal(409, "path_taken", `${clash.path} cannot be both a file and a folder. Choose another path.`);
    }
  }

  #rows(paths?: string[]) {
    return and(eq(workspaceFiles.sessionId, this.#sessionId), paths && inArray(workspaceFiles.path, paths));
  }
}

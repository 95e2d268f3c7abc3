import { type Job, ONLY_AT_START } from "../../../core/runtime/background.ts";
import { type Runtime, transact } from "../../../core/runtime/runtime.ts";
import { describeError } from "../../../core/util/errors.ts";
import type { KnowledgeBase } from "./config.ts";
import { forgetOtherBases, hasDocuments, storeDocuments } from "./documents.ts";
import { readFolder } from "./folder.ts";
import { readSqlite } from "./sqlite.ts";

export function watchKnowledge(runtime: Runtime, bases: Record<string, KnowledgeBase>): Job[] {
  const forgetOthers = () => transact(runtime, (tx) => forgetOtherBases(tx, Object.keys(bases)));
  return [
    { name: "knowledge", role: "gateway", when: ONLY_AT_START, run: forgetOthers },
    ...Object.entries(bases).map(([base, settings]) => watch(runtime, base, settings)),
  ];
}

/**
 * Every gateway looks, since only some may have the files. Each writes only when its own copy changes, so two with
 * different copies do not undo each other for ever.
 */
function watch(runtime: Runtime, base: string, settings: KnowledgeBase): Job {
  const { db, log, mode } = runtime;
  const { path, table, refresh } = settings;
  const skip = (file: string, why: string) => log.warn({ base, file }, `Left a file out of a knowledge base. ${why}`);
  let stored: string | undefined;
  let hadDocuments = false;
  let problem: string | undefined;

  async function catchUp() {
    const { version, isEmpty, documents } = await (table ? readSqlite(settings, table) : readFolder(path, skip));
    // A replica that starts with an older config drops the base, which is then indexed again.
    if (version === stored && (!hadDocuments || (await hasDocuments(db, base)))) return;
    // On a replica, a folder that was never anything but empty is a volume that is not mounted.
    if (isEmpty && stored === undefined && mode === "cluster") throw new Error("It has no documents.");
    await storeDocuments(runtime, base, documents());
    stored = version;
    hadDocuments = await hasDocuments(db, base);
  }

  return {
    name: `knowledge:${base}`,
    role: "gateway",
    everyMs: refresh,
    async run() {
      const before = problem;
      problem = await catchUp().then(() => undefined, describeError);
      if (problem && problem !== before) {
        log.warn({ base, path, problem }, `Could not read [knowledge_bases.${base}]; what was indexed before is kept`);
      }
    },
  };
}

import { LEASE_MS } from "../../core/db/lease.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import type { Config } from "../config.ts";
import { problemsWithPaging } from "./paging.ts";
import { problemWithDatabase, problemWithFolder } from "./storage.ts";

export interface Health {
  /** Alerts and messages can be stored, and so must go on being sent here, whatever else is wrong. */
  acceptsWork: boolean;
  problems: string[];
}

/** Anybody may ask, so those who ask at once share one look. A worker answers only for the database. */
export function healthOf(runtime: Runtime, config: Config, isGateway: boolean): () => Promise<Health> {
  const startedAt = performance.now();
  let underWay: Promise<Health> | undefined;

  async function look(): Promise<Health> {
    const ofFolder = isGateway ? await problemWithFolder(config.server.data_dir) : undefined;
    const fatal = (runtime.mode === "embedded" && ofFolder) || (await problemWithDatabase(runtime));
    if (fatal) return { acceptsWork: false, problems: [fatal] };
    const isStarting = performance.now() - startedAt < 2 * LEASE_MS;
    const ofPaging = isGateway ? await problemsWithPaging(runtime, config, isStarting) : [];
    return { acceptsWork: true, problems: [...(ofFolder ? [ofFolder] : []), ...ofPaging] };
  }

  return () => {
    underWay ??= look().finally(() => {
      underWay = undefined;
    });
    return underWay;
  };
}

import { isDeepStrictEqual } from "node:util";
import type { Actor } from "../../core/chat/roles.ts";
import { formatProblem } from "../../core/config/problems.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { UsageError } from "../../core/util/errors.ts";
import { type Config, checkReferences, directoryOf, type Settings } from "../config.ts";
import { endRemovedAccess } from "../removed-people.ts";
import { isLive } from "./sections.ts";

/** Keeps a process's config as the files have it. */
export class LiveConfig {
  readonly #runtime: Runtime;
  readonly #atStart: Settings;
  readonly #config: Config;
  readonly #reopen: () => string[];

  constructor(runtime: Runtime, atStart: Settings, config: Config, reopen: () => string[]) {
    this.#runtime = runtime;
    this.#atStart = atStart;
    this.#config = config;
    this.#reopen = reopen;
  }

  async reload(_by: Actor): Promise<void> {
    const runtime = this.#runtime;
    const read = await this.#atStart.readAgain();
    const changed = Object.entries(read.config).filter(
      ([section, value]) => isLive(section) && !isDeepStrictEqual(value, Reflect.get(this.#config, section)),
    );
    const config = { ...this.#config, ...Object.fromEntries(changed) };
    const disabled = [
      ...runtime.disabled.filter(({ section }) => !isLive(section)),
      ...read.disabled.filter(({ section }) => isLive(section)),
    ];
    const problems = checkReferences(config, disabled);
    if (problems.length > 0) throw new UsageError(problems.map((one) => formatProblem(one, read.layers)).join("\n"));
    for (const secret of read.secrets) runtime.addSecret(secret, { forGood: true });
    Object.assign(this.#config, config);
    runtime.disabled.splice(0, Infinity, ...disabled);
    runtime.directory.become(directoryOf(config, disabled));
    this.#reopen();
    await endRemovedAccess(runtime);
  }
}

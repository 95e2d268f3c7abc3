import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import { audit } from "../../core/audit/audit.ts";
import type { Actor } from "../../core/chat/roles.ts";
import { dotted, type Table, valueAt } from "../../core/config/table.ts";
import type { Db } from "../../core/db/store.ts";
import {
  CONFIG_REVISION,
  type ConfigState,
  FOLLOW_CONFIG,
  lockState,
  readState,
  setState,
  storedEntries,
  withdrawReport,
} from "../../core/entries/stored.ts";
import type { Job } from "../../core/runtime/background.ts";
import { type Runtime, transact } from "../../core/runtime/runtime.ts";
import { describeError, UsageError } from "../../core/util/errors.ts";
import { type Config, directoryOf, type Settings } from "../config.ts";
import { describeProblems, type InEffect, nameOf, withStored } from "../entries/in-effect.ts";
import type { Live, Reloaded, Status } from "../entries/service.ts";
import { warningsOf } from "../open-features.ts";
import { endRemovedAccess } from "../removed-people.ts";
import { changedKeys, differingSections } from "./changes.ts";
import { type Files, filesAtStart, readFilesAgain } from "./files.ts";
import { tellOfStoredEntries } from "./follow-up.ts";
import { isOutdated, otherProcesses, REPORT_EVERY_MS, report, untilOthersAnswer } from "./processes.ts";
import { isLive } from "./sections.ts";

/** Keeps the config that a process's features hold as its files and the stored entries have it. */
export class LiveConfig implements Live {
  /** Opens features again, and returns why any could not be. */
  reopen: () => string[] = () => [];
  files: Files;
  readonly #runtime: Runtime;
  readonly #atStart: Settings;
  readonly #config: Config;
  readonly #withheld: Partial<Config>;
  readonly #inTurn = pLimit(1);
  #inEffect: InEffect<Config>;
  #applied?: ConfigState;
  #followedUpAt?: number;
  /** Why the files were not taken on at the last reload. */
  #refusal?: string;
  /** The last reload found other files here than where it was asked for. They may be on their way. */
  #awaitsFiles = false;
  #said = { problems: [] as string[], warnings: [] as string[] };

  /** `config` is the object that is changed in place. It always has the sections of `withheld`. */
  constructor(runtime: Runtime, atStart: Settings, config: Config, withheld: Partial<Config>) {
    this.#runtime = runtime;
    this.#atStart = atStart;
    this.#config = config;
    this.#withheld = withheld;
    this.files = filesAtStart(atStart);
    this.#inEffect = withStored(this.files, []);
  }

  /** Adds the stored entries, before any feature is opened. */
  async open(): Promise<void> {
    await this.#apply(await readState(this.#runtime.db));
  }

  /** A gateway that starts has the newest files. Runs before anybody is heard. */
  async start(): Promise<void> {
    const { db, background } = this.#runtime;
    const { digests } = this.files;
    if (background.roles.includes("gateway"))
      await db.transaction((tx) => setState(tx, { digests }).then(() => this.#report(tx, this.files, this.#applied)));
    await this.catchUp();
  }

  get job(): Job {
    const { db, mode, processId } = this.#runtime;
    const run = async () => {
      await this.catchUp();
      if (mode === "embedded") return;
      if (this.#awaitsFiles) await this.#inTurn(() => this.#lookForLateFiles());
      await this.#report(db, this.files, this.#applied, this.#refusal);
    };
    const inCluster = { everyMs: REPORT_EVERY_MS };
    const windDown = () => this.#runtime.mode === "cluster" && withdrawReport(db, processId).catch(() => {});
    return { name: FOLLOW_CONFIG, follows: CONFIG_REVISION, run, windDown, ...(mode === "cluster" && inCluster) };
  }

  catchUp() {
    return this.#inTurn(async () => {
      await this.#follow();
      return { ...this.#inEffect, layers: this.files.layers };
    });
  }

  async reload(by: Actor): Promise<Reloaded> {
    const changed = await this.#inTurn(async () => {
      await this.#follow();
      const files = await this.#readFiles();
      const { state, changed } = await transact(this.#runtime, async (tx) => {
        const revision = (await lockState(tx)).revision + 1;
        const changed = this.#changedBy(withStored(files, await storedEntries(tx)));
        await audit(tx, {
          actor: by,
          action: "config.reloaded",
          details: { changed, needsRestart: files.needsRestart },
        });
        tx.publish({ type: "nudge", job: FOLLOW_CONFIG });
        const state = await setState(tx, { revision, reloadedAt: revision, digests: files.digests });
        await this.#report(tx, files, state);
        return { state, changed };
      });
      this.#take(files, state);
      await this.#apply(state);
      await this.#follow();
      return changed;
    });
    if (this.#runtime.mode === "cluster") await untilOthersAnswer(this.#runtime);
    const status = await this.status();
    for (const other of status.others.filter(({ state }) => state !== "applied"))
      this.#runtime.log.warn({ other }, "Another process does not run on the same config files");
    return { changed, ...status };
  }

  async status(): Promise<Status> {
    const others = this.#runtime.mode === "cluster" ? await otherProcesses(this.#runtime) : [];
    const { problems, warnings } = this.#said;
    const refusal = this.#refusal ? [`This process kept its earlier files. ${this.#refusal}`] : [];
    return { needsRestart: this.files.needsRestart, problems: [...refusal, ...problems], warnings, others };
  }

  preview(sections: Table) {
    const config = { ...this.#inEffect.config, ...sections };
    return { directory: directoryOf(config, this.files.disabled), problems: this.files.check(config) };
  }

  async #follow(): Promise<void> {
    const { db, log, directory } = this.#runtime;
    do {
      const state = await readState(db);
      if (state.reloadedAt !== this.#applied?.reloadedAt) {
        await this.#readFiles().then(
          (files) => this.#take(files, state),
          (error) => {
            [this.#refusal, this.#awaitsFiles] = [this.#runtime.redact(describeError(error)), true];
            log.error(`The config was reloaded elsewhere, but this process keeps its earlier files. ${this.#refusal}`);
          },
        );
      }
      // The gateway with the newer files may have gone.
      const isNewestAgain = directory.isOutdated && !(await isOutdated(db, this.files.digests, state));
      if (state.revision !== this.#applied?.revision || isNewestAgain) await this.#apply(state);
    } while (!(await this.#followUp()));
  }

  async #readFiles(): Promise<Files> {
    return readFilesAgain(this.#atStart, this.files, this.#runtime).catch((error) => {
      const words = new Set(describeError(error).match(/[\w-]+/g));
      const named = this.#inEffect.stored.filter(({ id }) => words.has(id)).map(nameOf);
      if (!(error instanceof UsageError) || named.length === 0) throw error;
      const remedy = "Copy it into the file from: dutyroom config export --stored";
      throw new UsageError(`${error.message}\nA file cannot name a stored entry, such as ${named[0]}. ${remedy}`);
    });
  }

  #take(files: Files, wanted: ConfigState): void {
    [this.files, this.#refusal] = [files, undefined];
    this.#awaitsFiles = differingSections(files.digests, wanted.digests).length > 0;
    const { needsRestart } = files;
    if (needsRestart.length > 0) this.#runtime.log.warn({ needsRestart }, "Some of the config waits for a restart");
  }

  /** Takes on no other files than those that were asked for, so an edit under way is left alone. */
  async #lookForLateFiles(): Promise<void> {
    const [state, files] = await Promise.all([readState(this.#runtime.db), this.#readFiles().catch(() => undefined)]);
    if (!files || differingSections(files.digests, state.digests).length > 0) return;
    this.#take(files, state);
    await this.#apply(state);
    await this.#follow();
  }

  #changedBy({ written }: InEffect<Config>): string[] {
    return changedKeys(this.#inEffect.written, written).filter(isLive).map(dotted);
  }

  async #apply(state: ConfigState): Promise<void> {
    const { db, log, directory, disabled } = this.#runtime;
    const next = withStored(this.files, await storedEntries(db));
    const changed = this.#changedBy(next);
    const config = { ...next.config, ...this.#withheld };
    const fresh = directoryOf(config, this.files.disabled);
    fresh.isOutdated = this.#applied !== undefined && (await isOutdated(db, this.files.digests, state));
    // Nothing is awaited from here on, so no work sees half of it. What is derived from an unchanged section is kept.
    for (const [section, value] of Object.entries(config)) {
      const isSame = isDeepStrictEqual(value, valueAt(this.#config, [section])) && !changed.includes(section);
      if (!isSame) Object.assign(this.#config, { [section]: value });
    }
    disabled.splice(0, disabled.length, ...this.files.disabled);
    directory.become(fresh);
    if (this.#applied) log.info({ changed }, "The config was applied");
    [this.#inEffect, this.#applied, this.#followedUpAt] = [next, state, undefined];

    const said = {
      problems: [...this.reopen(), ...next.stored.flatMap(describeProblems)],
      warnings: warningsOf(this.#config, directory),
    };
    for (const line of said.problems) if (!this.#said.problems.includes(line)) log.warn(line);
    for (const line of said.warnings) if (!this.#said.warnings.includes(line)) log.warn(line);
    this.#said = said;
  }

  /**
   * What a change does to the database cannot be undone, so only a gateway with the newest files and entries does it.
   * Returns false if there are newer entries.
   */
  async #followUp(): Promise<boolean> {
    const revision = this.#applied?.revision;
    if (!this.#runtime.background.roles.includes("gateway") || this.#followedUpAt === revision) return true;
    return transact(this.#runtime, async (tx) => {
      const state = await lockState(tx);
      if (state.revision !== revision) return "behind";
      if (await isOutdated(tx, this.files.digests, state)) return "left to another";
      await endRemovedAccess(tx, this.#runtime.log);
      await tellOfStoredEntries(tx, withStored(this.files, await storedEntries(tx)).stored, this.files.layers);
      return "done";
    }).then((outcome) => {
      if (outcome === "done") this.#followedUpAt = revision;
      return outcome !== "behind";
    });
  }

  async #report(db: Db, { digests, needsRestart }: Files, state?: ConfigState, problem?: string): Promise<void> {
    const own = { reloadedAt: state?.reloadedAt ?? 0, digests, needsRestart, problem: problem ?? null };
    if (this.#runtime.mode === "cluster") await report(db, this.#runtime, own);
  }
}

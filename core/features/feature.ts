import type { z } from "zod";
import type { Directory } from "../chat/directory.ts";
import type { Command, ListedCommand } from "../commands/command.ts";
import type { References } from "../config/references.ts";
import type { Server } from "../http/routes.ts";
import type { FeatureMetrics } from "../metrics/feature-metrics.ts";
import type { Redactor } from "../redact/redact.ts";
import type { RetentionRules } from "../retention/policy.ts";
import type { Job } from "../runtime/background.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Tool } from "../tools/tool.ts";
import type { Finding } from "./finding.ts";

/**
 * One part of the product, with all that it owns. `Config` is the sections that it reads, and `Services` what it needs
 * of the process beyond the runtime. A feature names the least of each, and the compiler checks that the list of
 * features can give it.
 */
export interface Feature<Config = never, Services = never, Offered extends Contribution = Contribution> {
  /** The sections of the config file that it defines. */
  config?: z.ZodRawShape;
  /** The keys of `[agents.*]` tables that it defines. */
  agentKeys?: z.ZodRawShape;
  /** Reports the names in its sections that point at nothing. */
  checkConfig?: (config: Config, references: References, directory: Directory) => void;
  /** What is valid and may be meant, but would otherwise be found out during an incident. */
  warnings?: (config: Config, directory: Directory) => string[];
  /** What `dutyroom doctor` checks. No database is open. `subject` is that of the finding if `run` throws. */
  probe?: { subject: string; run: (config: Config, given: Redactor & Pick<Runtime, "disabled">) => Promise<Finding[]> };
  /** When the rows of its tables are deleted. */
  retention?: RetentionRules;
  metrics?: FeatureMetrics;
  /** What keeps it from paging, for `/readyz` and the heartbeat. That is shown without a key, so it names nothing. */
  health?: (runtime: Runtime, stuckBefore: Date) => Promise<(string | false)[]>;
  /** The heading under which `/help` lists its commands. */
  helpGroup?: ListedCommand["helpGroup"];
  /**
   * It is opened again when the config changes, and the new commands, tools and jobs replace the old. Its routes stay,
   * so they read `config`, which changes in place, when they are called.
   */
  reopens?: true;
  /** Called in every role, so it starts nothing. */
  open?: (runtime: Runtime, config: Config, services: Services) => Offered;
}

/** What a feature adds to a running process. */
export interface Contribution {
  commands?: Command[];
  tools?: Tool[];
  routes?(server: Server): void;
  /** Each says in which role it runs: a recurring job, or the handler of one from `defineJob`. */
  jobs?: Job[];
  /** Ends what it has started, such as connections. Features are stopped in the reverse of their order. */
  stop?(): Promise<unknown>;
}

/** Keeps the types of the feature's sections and needs, from which those of the whole config follow. */
export const defineFeature = <Defined extends Feature>(feature: Defined): Defined => feature;

import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import { and, eq, gt, inArray, sql } from "drizzle-orm";
import { leaseEnd, RENEW_MS } from "../../../core/db/lease.ts";
import { leases } from "../../../core/db/tables.ts";
import type { Job } from "../../../core/runtime/background.ts";
import type { Runtime } from "../../../core/runtime/runtime.ts";
import type { ToolArgs } from "../../../core/tools/tool.ts";
import { EXPIRE_APPROVALS } from "../../guard/decisions.ts";
import type { Roster } from "../../roster/roster.ts";
import type { Run } from "../../run/run.ts";
import { holdName, newHolder } from "../../worker/holds.ts";
import type { AcpSettings } from "./config.ts";
import { Link, type Permission } from "./link.ts";

export interface PendingRequest {
  permission: Permission;
  name: string;
  args: ToolArgs;
}

/** An external agent's process or connection, which serves one session. */
export interface AgentProcess {
  link: Link;
  agent: string;
  acp: AcpSettings;
  holder: string;
  isHeld: boolean;
  /** The session's own, when the process started. `/new` changes it. */
  historyAfter: number;
  /** The runs whose turns the agent has seen. */
  seenRuns: Set<string>;
  /** Its tool calls that have not finished. */
  calls: Map<string, ToolCallUpdate & { startedAt: number }>;
  /** The cost that it last reported, which counts from its start. */
  spentUsd: number;
  /** Set from a restart to the end of that turn, if something granted before it may have happened. */
  doubt?: string;
  /** The request that its turn is paused at. */
  asking?: PendingRequest;
  /** Absent during a turn, paused or not. */
  idleSince?: number;
}

export function endTurn(running: AgentProcess, now: Date): void {
  running.idleSince = now.getTime();
  running.doubt = undefined;
  running.asking = undefined;
  running.calls.clear();
}

/** The external agents' processes and connections on this worker. */
export class Pool {
  readonly #runtime: Runtime;
  readonly jobs: Job[];
  readonly #processes = new Map<string, AgentProcess>();
  readonly #releases = new Set<Promise<unknown>>();

  constructor(runtime: Runtime, agents: Roster["agents"]) {
    this.#runtime = runtime;
    const isUsed = [...agents.values()].some(({ settings }) => settings.acp);
    this.jobs = isUsed ? [{ name: "external:tend", everyMs: RENEW_MS, run: () => this.#tend() }] : [];
  }

  /** Ends every process. */
  async stop(): Promise<void> {
    for (const { link } of this.#processes.values()) link.close("Its worker shut down.");
    await Promise.all(this.#releases);
  }

  find({ claim, agent }: Pick<Run, "claim" | "agent">): AgentProcess | undefined {
    return this.#processes.get(holdName(claim.session.id, agent.name));
  }

  /** The session's warm process, or else a new one. Throws if there is no room or the agent does not start. */
  async take(run: Run, acp: AcpSettings): Promise<AgentProcess> {
    const { id, historyAfter } = run.claim.session;
    const warm = this.find(run);
    if (warm?.idleSince !== undefined && warm.historyAfter === historyAfter) {
      warm.idleSince = undefined;
      return warm;
    }
    warm?.link.close("The conversation began afresh.");
    this.#makeRoom(run.agent.name, acp);

    const name = holdName(id, run.agent.name);
    const [link, holder] = [new Link(this.#runtime.redact), newHolder(this.#runtime)];
    const running: AgentProcess = {
      ...{ link, agent: run.agent.name, acp, holder, isHeld: false, historyAfter },
      ...{ seenRuns: new Set(), calls: new Map(), spentUsd: 0 },
    };
    this.#processes.set(name, running);
    link.closed.addEventListener("abort", () => this.#release(name, running));
    const hold = { holder, expiresAt: leaseEnd };
    await run.checkpoint((tx) =>
      tx
        .insert(leases)
        .values({ name, ...hold })
        .onConflictDoUpdate({ target: leases.name, set: hold }),
    );
    running.isHeld = true;
    await link.start(acp, run.signal).catch((error: Error) => {
      throw new NotStarted(`${running.agent} did not start. ${error.message}`);
    });
    return running;
  }

  #makeRoom(agent: string, { max_processes }: AcpSettings): void {
    const processes = [...this.#processes.values()].filter((running) => running.agent === agent);
    if (processes.length < max_processes) return;
    const [longestIdle] = processes
      .filter(({ idleSince }) => idleSince !== undefined)
      .sort((a, b) => Number(a.idleSince) - Number(b.idleSince));
    if (longestIdle) longestIdle.link.close("Its place was needed.");
    else throw new NotStarted(`${agent} is busy in other conversations. Try again later, or raise max_processes.`);
  }

  #release(name: string, { holder, agent, link }: AgentProcess): void {
    const { db, bus, log } = this.#runtime;
    this.#processes.delete(name);
    log.info({ agent, why: link.closed.reason }, "An external agent was closed");
    const release = db
      .delete(leases)
      .where(and(eq(leases.name, name), eq(leases.holder, holder)))
      .then(() => bus.publish({ type: "nudge", job: EXPIRE_APPROVALS }))
      // A hold that cannot be handed back runs out by itself.
      .catch(() => {})
      .finally(() => this.#releases.delete(release));
    this.#releases.add(release);
  }

  async #tend(): Promise<void> {
    const { db, clock } = this.#runtime;
    for (const { idleSince = Number.POSITIVE_INFINITY, acp, link } of this.#processes.values()) {
      if (clock.now().getTime() - idleSince >= acp.idle_timeout) link.close("It was idle.");
    }
    const held = [...this.#processes.values()].filter(({ isHeld }) => isHeld);
    if (held.length === 0) return;
    const holders = held.map(({ holder }) => holder);
    const renewed = await db
      .update(leases)
      .set({ expiresAt: leaseEnd })
      .where(and(inArray(leases.holder, holders), gt(leases.expiresAt, sql`now()`)))
      .returning({ holder: leases.holder });
    for (const { holder, link } of held) {
      if (!renewed.some((lease) => lease.holder === holder)) link.close("Its worker lost the session.");
    }
  }
}

export class NotStarted extends Error {}

import { eq, sql } from "drizzle-orm";
import { type Approval, approvals } from "../../core/approvals/tables.ts";
import type { Account, Directory } from "../../core/chat/directory.ts";
import { type Actor, hasRole, type Role } from "../../core/chat/roles.ts";
import { theRow } from "../../core/db/rows.ts";
import type { Db } from "../../core/db/store.ts";
import { identify } from "../../core/people/accounts.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import type { Call, Reviewer, ToolStage } from "../toolbox/call.ts";
import type { GuardConfig } from "./config.ts";
import type { HeldJobs } from "./held-jobs.ts";
import { digest, fingerprintOf } from "./identity.ts";
import { changesProduction, refused } from "./outcomes.ts";
import { needsPerson, type RuleOn } from "./policy.ts";
import { hasProposed, isPaused, propose } from "./propose.ts";
import { isByCode } from "./run-checks.ts";

export interface Reviewers {
  ruleOn: RuleOn;
  /** Asked about a model's calls that policy has not denied. It never allows one. */
  advisor: Reviewer;
  /** Asked before people are. */
  onPermissionRequest: Reviewer;
}

export const decideCalls =
  (
    runtime: Runtime,
    config: GuardConfig,
    held: HeldJobs,
    { ruleOn, advisor, onPermissionRequest }: Reviewers,
  ): ToolStage =>
  async (call, next) => {
    const isOurWrite = changesProduction(call.tool) && !isPaused(call);
    const run = (onward = next) => (isOurWrite ? held.writeOnce(call, onward) : onward(call));
    const ruling = await ruleOn(call);
    if (ruling.decision === "deny") return refused(ruling.reason);

    const job = held.jobOf(call);
    if (call.approvalId) {
      const isItsJob = isPaused(call) || job?.approvalId === call.approvalId;
      if (!isItsJob) return refused("An approval can be used only once.");
      const approval = theRow(await runtime.db.select().from(approvals).where(eq(approvals.id, call.approvalId)));
      const problem = await recheck(runtime, config, call, approval);
      const approvers = approval.approvers.map(({ actor }) => actor);
      return problem ? refused(problem) : run((checked) => next({ ...checked, approvers }));
    }

    const typed = job?.kind === "typed";
    // A reviewer may answer differently when a run asks again, and the write must not then take both ways.
    if (!typed && isOurWrite) {
      if (await held.hasBegun(call)) return run();
      if (await hasProposed(runtime, config, call)) return propose(runtime, config, call, typed);
    }
    const advice = typed || isByCode(call) ? undefined : await advisor(call);
    if (advice?.verdict === "deny") return refused(advice.reason);
    const concern = call.concern ?? (advice?.verdict === "ask" ? advice.reason : undefined);
    if (ruling.decision === "allow" && !concern) return run();

    if ((await call.stands) === false) return refused("The reply that asked for it was dropped.");
    const review = await onPermissionRequest(call);
    if (review?.verdict === "deny") return refused(review.reason);
    const standsInForPeople =
      review?.verdict === "allow" && !concern && !needsPerson(call) && !config.approvals.two_person;
    return standsInForPeople ? run() : propose(runtime, config, { ...call, concern }, typed);
  };

/** Why a yes no longer holds, if it does not. */
async function recheck(
  runtime: Runtime,
  config: GuardConfig,
  call: Call,
  approval: Approval,
): Promise<string | undefined> {
  const { db, directory } = runtime;
  const { request, fingerprint, approvers } = approval;
  if (digest(call.args) !== digest(request.args)) return "These are not the arguments that were approved.";
  if (fingerprintOf(call.tool, config) !== fingerprint) {
    return `The definition of ${request.tool} has changed since the request was made. Ask for it again.`;
  }
  if (config.approvals.two_person && approvers.length < 2) return "Two operators must now approve. Ask for it again.";
  for (const { actor, account } of approvers) {
    if (!hasRole(await currentRole(db, directory, actor, account), "operator")) {
      return `${actor.name} approved this, but is no longer an operator. Ask for it again.`;
    }
  }
  return undefined;
}

const STORED_KEY = /^key:([\da-f-]{36})$/;

/** The role that someone who acted earlier has now. A key from the environment or the terminal keeps its own. */
async function currentRole(db: Db, directory: Directory, actor: Actor, account?: Account): Promise<Role> {
  if (account) return (await identify(db, directory, account, actor.name)).role;
  if (directory.isRemoved(actor.id)) return "none";
  const keyId = STORED_KEY.exec(actor.id)?.[1];
  if (!keyId) return actor.role;
  // The table is declared beside the HTTP server, which core may not import.
  const [key] = await db
    .select({ role: sql<Role>`role` })
    .from(sql`api_keys`)
    .where(sql`id = ${keyId} and revoked_at is null and (expires_at is null or expires_at > now())`);
  return key?.role ?? "none";
}

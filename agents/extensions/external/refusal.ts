import { literal } from "../../../core/chat/markdown.ts";
import { hasRole } from "../../../core/chat/roles.ts";
import { type Conclusion, limited } from "../../run/conclusion.ts";
import type { Hooks } from "../../run/hooks.ts";
import type { Run } from "../../run/run.ts";
import type { AcpSettings } from "./config.ts";
import type { Pool } from "./pool.ts";

/** Why the agent will not be given this input, if it will not. */
export async function refusal(
  run: Run,
  { min_role }: AcpSettings,
  pool: Pool,
  hooks: Hooks,
): Promise<Conclusion | undefined> {
  const { name } = run.agent;
  run.signal.throwIfAborted();
  if (!hasRole(run.input.actor.role, min_role)) {
    return {
      reason: "failed",
      text: (t) =>
        t(
          `${literal(name)} can change files, so giving it work needs the ${min_role} role. Ask someone who has it.`,
          `${literal(name)} 可以修改文件，需要 ${min_role} 角色才能使用。请联系有该角色的人。`,
        ),
    };
  }
  if (pool.find(run)?.asking) {
    return {
      reason: "failed",
      text: (t) =>
        t(
          `${literal(name)} is waiting for an answer to its request. Decide it (/approvals) or /stop, then send this again.`,
          `${literal(name)} 正在等待审批。请先处理（/approvals）或发送 /stop，然后重发这条消息。`,
        ),
    };
  }
  const limit = await hooks.limitReached(run);
  return limit?.exhausted ? limited(run, limit) : undefined;
}

import { z } from "zod";
import { type Runtime, transact } from "../../core/runtime/runtime.ts";
import { defineTool, type Tool } from "../../core/tools/tool.ts";
import { english } from "../../core/util/language.ts";
import { overrideRequest } from "../oncall/overrides.ts";
import { allRotas } from "../oncall/rotas.ts";
import { describeDuty } from "../oncall/wording.ts";
import { describePolicy, type PagingConfig } from "./config.ts";
import { escalations } from "./tables.ts";

export const onCallShowTool = (runtime: Runtime, { rotas, escalations: policies }: PagingConfig): Tool =>
  defineTool({
    name: "oncall_show",
    description:
      "Who is on call in each rota, until when and who is next; overrides; escalation policies and who is being paged.",
    effect: "read",
    parameters: z.object({ at: overrideRequest.shape.from.describe("RFC 3339; default: now") }),
    run: ({ at }) =>
      transact(runtime, async (tx) => {
        const time = at ? new Date(at) : tx.now;
        const lines = await Promise.all(
          allRotas(rotas).map(async (one) => (await describeDuty(tx, one, time))(english)),
        );
        for (const [id, policy] of Object.entries(policies)) lines.push(`Policy ${id}: ${describePolicy(policy)}`);
        for (const { incidentId, turn, phase, dueAt } of await tx.select().from(escalations)) {
          const doing = phase === "held" ? "is waiting to page" : `is paging ${turn?.people.join(", ")}`;
          if (phase !== "ended") lines.push(`Incident #${incidentId} ${doing}; next step at ${dueAt.toISOString()}`);
        }
        return { status: "ok", evidence: { query: `on call ${at ?? "now"}`, text: lines.join("\n") } } as const;
      }),
  });

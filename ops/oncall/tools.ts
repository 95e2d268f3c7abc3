import { z } from "zod";
import { rowId } from "../../core/http/routes.ts";
import { type Runtime, type Tx, transact } from "../../core/runtime/runtime.ts";
import { defineTool, failure, type Tool, type ToolOutcome } from "../../core/tools/tool.ts";
import { WordedRefusal } from "../../core/util/errors.ts";
import { english } from "../../core/util/language.ts";
import { calendarLink } from "./calendar.ts";
import { describeOverride } from "./commands.ts";
import type { OnCallConfig } from "./config.ts";
import { leaveNote, noteText } from "./handover.ts";
import { addOverride, overrideRequest, removeOverride } from "./overrides.ts";
import { rotaNamed } from "./rotas.ts";

export function onCallTools(runtime: Runtime, { rotas }: OnCallConfig, publicUrl?: string): Tool[] {
  if (Object.keys(rotas).length === 0) return [];
  const rota = z.string().describe(`One of: ${Object.keys(rotas).join(", ")}`);

  async function outcomeOf(query: string, work: (tx: Tx) => Promise<string>): Promise<ToolOutcome> {
    try {
      return { status: "ok", evidence: { query, text: await transact(runtime, work) } };
    } catch (error) {
      if (!(error instanceof WordedRefusal)) throw error;
      return { status: "failed", reason: error.message, fault: "arguments" };
    }
  }

  return [
    defineTool({
      name: "oncall_calendar",
      description: "A rota's iCalendar link, for a calendar app. Only in a direct chat.",
      effect: "read",
      parameters: z.object({ rota }),
      async run(args, { isPrivate }) {
        if (isPrivate)
          return outcomeOf(`calendar of ${args.rota}`, (tx) =>
            calendarLink(tx, rotaNamed(rotas, args.rota), publicUrl),
          );
        const reason = "Anyone with the link can read the calendar, so it is given only in a direct chat.";
        return failure(reason, "Have the asker send /oncall to the bot directly.", "request");
      },
    }),
    defineTool({
      name: "oncall_override",
      description: "Puts a person on call in a rota for a time, in place of whoever's turn it is.",
      effect: "write",
      parameters: overrideRequest.extend({ rota }),
      run: (args, { actor, approvers }) =>
        outcomeOf(`override ${args.rota}`, async (tx) => {
          const named = rotaNamed(rotas, args.rota);
          return describeOverride(named, await addOverride(tx, named, args, actor, approvers))(english);
        }),
    }),
    defineTool({
      name: "oncall_remove_override",
      description: "Removes an override by the number that oncall_show gives it.",
      effect: "write",
      parameters: z.object({ id: rowId }),
      run: ({ id }, { actor, approvers }) =>
        outcomeOf(`remove override ${id}`, async (tx) => {
          await removeOverride(tx, id, actor, approvers);
          return `Override ${id} is removed.`;
        }),
    }),
    defineTool({
      name: "oncall_handover",
      description: "Leaves a note that the next person on call gets at the hand-over.",
      effect: "write",
      parameters: z.object({ rota, text: noteText }),
      run: (args, { actor }) =>
        outcomeOf(`hand-over note for ${args.rota}`, async (tx) => {
          await leaveNote(tx, rotaNamed(rotas, args.rota), args.text, actor);
          return "Kept for the next hand-over.";
        }),
    }),
  ];
}

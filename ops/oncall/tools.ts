import { z } from "zod";
import { rowId } from "../../core/http/routes.ts";
import { type Runtime, type Tx, transact } from "../../core/runtime/runtime.ts";
import { defineTool, failure, type Tool, type ToolOutcome } from "../../core/tools/tool.ts";
import { WordedRefusal } from "../../core/util/errors.ts";
import { english } from "../../core/util/language.ts";
import { absenceRequest, addAbsence, cancelAbsence, comingAbsences, zoneOf } from "./absences.ts";
import { calendarLink } from "./calendar.ts";
import type { OnCallConfig } from "./config.ts";
import { leaveNote, noteText } from "./handover.ts";
import { addOverride, overrideRequest, removeOverride } from "./overrides.ts";
import { rotaNamed } from "./rotas.ts";
import { answerSwap, askForSwap, openSwaps, swapAnswer, swapRequest } from "./swaps.ts";
import { describeAbsence, describeOverride, describeSwap } from "./wording.ts";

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
      name: "oncall_plans",
      description: "Who is or will be away, and the requests to swap shifts that await an answer.",
      effect: "read",
      parameters: z.object({}),
      run: () =>
        outcomeOf("absences and swaps", async (tx) => {
          const away = (await comingAbsences(tx, tx.now)).map((one) => describeAbsence(one, zoneOf(rotas, one.person)));
          const asked = (await openSwaps(tx, rotas, tx.now)).map((one) =>
            describeSwap(one, rotaNamed(rotas, one.rota)),
          );
          return [...away, ...asked].map((line) => line(english)).join("\n") || "Nobody is away, and no swap is open.";
        }),
    }),
    defineTool({
      name: "oncall_away",
      description: "Marks a person as away for a time. They are not paged, and the next person covers their shifts.",
      effect: "write",
      parameters: absenceRequest,
      run: (args, { actor, approvers }) =>
        outcomeOf("away", async (tx) => (await addAbsence(tx, rotas, args, actor, approvers)).summary(english)),
    }),
    defineTool({
      name: "oncall_cancel_away",
      description: "Cancels an absence by the number that oncall_plans gives it.",
      effect: "write",
      parameters: z.object({ id: rowId }),
      run: ({ id }, { actor, approvers }) =>
        outcomeOf(`cancel absence ${id}`, async (tx) => {
          await cancelAbsence(tx, rotas, id, actor, approvers);
          return `Absence ${id} is cancelled.`;
        }),
    }),
    defineTool({
      name: "oncall_swap",
      description: "Asks a colleague to take a shift, or to exchange two. Nothing changes until they accept.",
      effect: "write",
      parameters: swapRequest.extend({ rota }),
      run: (args, { actor, approvers }) =>
        outcomeOf(`swap in ${args.rota}`, async (tx) => {
          const named = rotaNamed(rotas, args.rota);
          return describeSwap(await askForSwap(tx, named, args, actor, approvers), named)(english);
        }),
    }),
    defineTool({
      name: "oncall_answer_swap",
      description: "Accepts or declines a swap for the colleague who was asked, or cancels it for the one who asked.",
      effect: "write",
      parameters: z.object({ id: rowId, answer: swapAnswer }),
      run: ({ id, answer }, { actor }) =>
        outcomeOf(`${answer} swap ${id}`, async (tx) => (await answerSwap(tx, rotas, id, answer, actor))(english)),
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

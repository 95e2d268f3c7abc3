import { z } from "zod";
import { API_CHANNEL, directUser } from "../../core/chat/address.ts";
import { hasRole } from "../../core/chat/roles.ts";
import { type Runtime, transact } from "../../core/runtime/runtime.ts";
import { isPrivate } from "../../core/sessions/of-chats.ts";
import { sessionById } from "../../core/sessions/sessions.ts";
import { defineTool, type Tool } from "../../core/tools/tool.ts";
import { english } from "../../core/util/language.ts";
import { overview } from "./commands.ts";
import { scheduleName, timingFields, workFields } from "./definition.ts";
import { seenIn } from "./privacy.ts";
import { propose } from "./proposals.ts";
import { type Choices, ownerFor, vet } from "./vet.ts";
import { timeInWords } from "./wording.ts";

export const scheduleTools = (runtime: Runtime, choices: Choices): Tool[] => [
  defineTool({
    name: "schedule_list",
    description: "List the scheduled reports, with each one's next time and how its last run went.",
    effect: "read",
    parameters: z.strictObject({}),
    async run(_args, { origin, sessionId }) {
      // What is said in a direct chat can join a session that others read.
      const here = isPrivate(await sessionById(runtime.db, sessionId)) ? origin : undefined;
      const lines = await overview(runtime.db, seenIn(here), runtime.clock.now());
      if (!lines) return { status: "empty", searched: "schedules" };
      return { status: "ok", evidence: { text: lines(english), query: "/schedule" } };
    },
  }),
  defineTool({
    name: "schedule_propose",
    description: `Draft a recurring or one-off job that reports to this chat. People are shown it and confirm it. Its prompt must stand alone, since a run sees nothing of this conversation. Messages are stamped in UTC, but a time with no offset is read in the team's zone, ${choices.config.incidents.timezone}.`,
    effect: "write",
    // It only asks. The confirmation is the approval.
    confined: true,
    // There is no target to give, so a model cannot make one up.
    parameters: z.strictObject({ name: scheduleName, ...timingFields, ...workFields }),
    async run({ name, ...draft }, { origin, actor, agent, runId, sessionId }) {
      if (!origin) return { status: "refused", reason: "Only a person in a chat can ask for a schedule." };
      if (origin.channel !== API_CHANNEL && directUser(origin.chat) && !hasRole(actor.role, "operator"))
        return { status: "refused", reason: "An operator must confirm a schedule. Ask for it in a chat that has one." };
      return transact(runtime, async (tx) => {
        const asked = { ...draft, agent, deliverTo: ["origin"], owner: ownerFor(tx, actor, origin) };
        const definition = await vet(tx, choices, seenIn(origin), asked, origin);
        const times = await propose(tx, { runId, sessionId, origin }, name, definition);
        const shown = times.map((time) => timeInWords(time, definition.timezone, english)).join("; ");
        return {
          status: "waiting",
          reason: `Not scheduled yet. The chat has been shown the draft, to run on ${shown} (${definition.timezone}), and an operator must confirm it. Say so briefly.`,
        };
      });
    },
  }),
];

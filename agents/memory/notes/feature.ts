import { defineFeature } from "../../../core/features/feature.ts";
import type { AgentContribution } from "../../contribution.ts";
import { briefOnNotes } from "./briefing.ts";
import { memoryCommands } from "./commands.ts";
import { noteRoutes } from "./routes.ts";
import { memoryNotes } from "./tables.ts";

export const notesFeature = defineFeature({
  name: "notes",
  retention: { kept: { madeByPeople: [memoryNotes] } },
  helpGroup: "agent",
  open: (runtime): AgentContribution => ({
    commands: memoryCommands,
    routes: (server) => noteRoutes(server, runtime),
    hooks: { briefing: ({ caller }) => briefOnNotes(runtime.db, caller) },
  }),
});

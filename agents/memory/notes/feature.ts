import { defineFeature } from "../../../core/features/feature.ts";
import type { AgentContribution } from "../../contribution.ts";
import { briefOnNotes } from "./briefing.ts";
import { memoryCommands } from "./commands.ts";

export const notesFeature = defineFeature({
  name: "notes",
  helpGroup: "agent",
  open: ({ db }): AgentContribution => ({
    commands: memoryCommands,
    hooks: { briefing: ({ caller }) => briefOnNotes(db, caller) },
  }),
});

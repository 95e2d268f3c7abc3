import type { Parts } from "../../agents.ts";
import type { Ability } from "../../contribution.ts";
import { knowledgeTools } from "../knowledge/tool.ts";
import { watchKnowledge } from "../knowledge/watch.ts";
import { briefOnNotes } from "../notes/briefing.ts";
import { memoryCommands } from "../notes/commands.ts";
import { recallCommand } from "./command.ts";
import { indexTheMirror } from "./indexer.ts";
import { recallTool } from "./tool.ts";

export function openRecall(parts: Parts): Ability {
  const { runtime, config } = parts;
  return {
    tools: [recallTool(parts), ...knowledgeTools(parts)],
    commands: [recallCommand, ...memoryCommands],
    briefing: (caller) => briefOnNotes(runtime.db, caller),
    startGatewayJobs() {
      indexTheMirror(runtime);
      watchKnowledge(runtime, config.knowledge_bases);
    },
  };
}

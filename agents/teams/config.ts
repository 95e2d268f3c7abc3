import { z } from "zod";
import { text } from "../../core/config/fields.ts";
import { TEMPLATE_NAMES } from "../roster/templates.ts";

/** Keys of an `[agents.*]` table. */
export const teamAgentKeys = {
  members: z.array(text).default([]).describe("The agents and role templates that it may delegate to"),
  template: z.enum(TEMPLATE_NAMES).optional().describe("The role that it starts from"),
  description: text.optional().describe("What it is good for, as told to agents that may delegate to it"),
  stand_in: text.optional().describe("Takes over a task that it has failed twice. Default: the agent that asked"),
  max_tasks: z.int().min(1).max(50).default(8).describe("Tasks that one run may delegate"),
  max_depth: z.int().min(1).max(4).default(2).describe("Levels of delegation beneath this agent"),
  triage_profile: text.optional().describe("Decides whether unaddressed talk in an incident's thread needs an answer"),
};

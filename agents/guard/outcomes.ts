import type { Tool, ToolOutcome } from "../../core/tools/tool.ts";

export const changesProduction = ({ effect, confined }: Tool): boolean => effect === "write" && !confined;

export const refused = (reason: string): ToolOutcome => ({ status: "refused", reason });

export const unknown = (reason: string): ToolOutcome => ({ status: "unknown", reason });

export const holdsSecret = refused(
  "The arguments hold what looks like a secret, or text that cannot be stored, so they cannot be shown or kept exactly. Leave it out, and give the tool its credential in the config.",
);

export const noWorkerLabelled = (label: string): ToolOutcome =>
  refused(`No worker labelled ${label} is running. Start one with that label in labels under [worker].`);

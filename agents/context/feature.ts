import type { Command } from "../../core/commands/command.ts";
import type { CompactInput } from "../../core/sessions/input.ts";
import type { Tool } from "../../core/tools/tool.ts";
import type { Parts } from "../agents.ts";
import { keepLargeResults, readResult } from "../history/results.ts";
import type { ModelListener, ModelReply } from "../models/model.ts";
import { askModel } from "../run/ask.ts";
import { Providers } from "../run/providers.ts";
import type { Run } from "../run/run.ts";
import type { ToolStage } from "../toolbox/call.ts";
import type { Claim } from "../worker/claim.ts";
import { compactCommand, compactOnRequest, modelCommand } from "./commands.ts";
import { Prompt } from "./prompt.ts";

export interface Asking extends Pick<ModelListener, "onToolCall"> {
  forbidTools: boolean;
}

/** Decides what the model is shown, and which model that is. */
export interface Context {
  /** Throws a `ModelError` when no model answers. */
  ask(run: Run, asking: Asking): Promise<ModelReply>;
  /** Ends with `claim.finish`. */
  compact(claim: Claim, input: CompactInput): Promise<void>;
  keepLargeResults: ToolStage;
  tools: Tool[];
  commands: Command[];
}

export function openContext(parts: Parts): Context {
  const providers = new Providers(parts.runtime, parts.models);
  const prompts = new WeakMap<Run, Prompt>();
  return {
    ask(run, asking) {
      const prompt = prompts.get(run) ?? new Prompt(run, providers);
      prompts.set(run, prompt);
      return askModel(providers, prompt, run, asking);
    },
    compact: (claim, input) => compactOnRequest(parts, providers, claim, input),
    keepLargeResults: keepLargeResults(parts.runtime),
    tools: [readResult(parts.runtime)],
    commands: [modelCommand(parts, providers), compactCommand],
  };
}

import { digestOf } from "../../../core/audit/chain.ts";
import type { Parts } from "../../agents.ts";
import type { Caller, Reviewer, ToolStage } from "../../toolbox/call.ts";
import type { HookEvent, HookSettings } from "./config.ts";
import { type Facts, Hook } from "./hook.ts";
import { aroundTools, permissionRequest } from "./tool-hooks.ts";

type Passage = { text: string } | { blocked: string };

export interface Hooks {
  /** SessionStart (when the agent sees no earlier history) and UserPromptSubmit. Returns the text to use, or why not. */
  beforeRun(caller: Caller, text: string, startsSession: boolean): Promise<Passage>;
  /** Stop. Returns the answer to give, or what to tell the model so that it carries on. */
  beforeAnswer(caller: Caller, text: string): Promise<Passage>;
  /** PreToolUse and PostToolUse. */
  aroundTools: ToolStage;
  permissionRequest: Reviewer;
}

/** Each hook sees the text as the one before left it. */
async function passThrough(hooks: Hook[], caller: Caller, original: string, factsOf: (text: string) => Facts) {
  let text = original;
  const contexts: string[] = [];
  for (const hook of hooks) {
    const { blocked, text: updated = text, context } = await hook.ask(caller, factsOf(text));
    if (blocked) return { blocked };
    if (updated !== text || context) await hook.audit(caller, "hook.changed", { text: digestOf(updated), context });
    if (context) contexts.push(context);
    text = updated;
  }
  return { text, contexts };
}

export function openHooks({ runtime, config, plugins }: Parts): Hooks {
  /** The team's own come last, so that they see what a plugin's made of it. */
  const on = (event: HookEvent) =>
    [
      ...plugins.all.flatMap(({ hooks }) => hooks.filter((hook) => hook.event === event)),
      ...Object.entries<HookSettings>(config.hooks[event]).map(([id, settings]) => ({ id, settings })),
    ].map(({ id, settings }) => new Hook(runtime, event, id, settings));
  /** By the run's signal, which is forgotten with the run. */
  const sentBack = new WeakSet<AbortSignal>();

  return {
    async beforeRun(caller, text, startsSession) {
      const hooks = [...(startsSession ? on("SessionStart") : []), ...on("UserPromptSubmit")];
      const passed = await passThrough(hooks, caller, text, (prompt) => ({ source: "startup", prompt }));
      return passed.contexts ? { text: [passed.text, ...passed.contexts].join("\n\n") } : passed;
    },
    async beforeAnswer(caller, text) {
      const passed = await passThrough(on("Stop"), caller, text, (answer) => ({
        last_assistant_message: runtime.redact(answer),
        stop_hook_active: sentBack.has(caller.signal),
      }));
      if (passed.contexts) return { text: passed.text };
      sentBack.add(caller.signal);
      return passed;
    },
    aroundTools: (call, next) => aroundTools(on("PreToolUse"), on("PostToolUse"), runtime)(call, next),
    permissionRequest: (call) => permissionRequest(on("PermissionRequest"))(call),
  };
}

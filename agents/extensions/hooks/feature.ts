import { digestOf } from "../../../core/audit/chain.ts";
import type { ConfigOf } from "../../../core/config/fields.ts";
import { defineFeature } from "../../../core/features/feature.ts";
import type { Runtime } from "../../../core/runtime/runtime.ts";
import type { AgentContribution } from "../../contribution.ts";
import type { Caller } from "../../toolbox/call.ts";
import { type HookEvent, type HookSettings, hookSections } from "./config.ts";
import { type Facts, Hook } from "./hook.ts";
import { aroundTools, permissionRequest } from "./tool-hooks.ts";

export const hooksFeature = defineFeature({ config: hookSections, open });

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

function open(
  runtime: Runtime,
  config: ConfigOf<typeof hookSections>,
  { plugins }: { plugins: { all: { hooks: { event: HookEvent; id: string; settings: HookSettings }[] }[] } },
): AgentContribution {
  /** The team's own come last, so that they see what a plugin's made of it. */
  const on = (event: HookEvent) =>
    [
      ...plugins.all.flatMap(({ hooks }) => hooks.filter((hook) => hook.event === event)),
      ...Object.entries<HookSettings>(config.hooks[event]).map(([id, settings]) => ({ id, settings })),
    ].map(({ id, settings }) => new Hook(runtime, event, id, settings));
  /** By the run's signal, which is forgotten with the run. */
  const sentBack = new WeakSet<AbortSignal>();

  return {
    hooks: {
      async reviewPrompt(caller, text, position) {
        const hooks = [...(position === "first" ? on("SessionStart") : []), ...on("UserPromptSubmit")];
        const passed = await passThrough(hooks, caller, text, (prompt) => ({ source: "startup", prompt }));
        return passed.contexts ? { text: [passed.text, ...passed.contexts].join("\n\n") } : passed;
      },
      async reviewAnswer({ caller }, text) {
        const passed = await passThrough(on("Stop"), caller, text, (answer) => ({
          last_assistant_message: runtime.redact(answer),
          stop_hook_active: sentBack.has(caller.signal),
        }));
        if (passed.contexts) return { text: passed.text };
        sentBack.add(caller.signal);
        return { blocked: passed.blocked, by: "a hook" };
      },
    },
    stages: { hooks: (call, next) => aroundTools(on("PreToolUse"), on("PostToolUse"), runtime)(call, next) },
    reviewRequest: (call) => permissionRequest(on("PermissionRequest"))(call),
  };
}

import { tablesOf } from "../../core/config/fields.ts";
import { defineFeature } from "../../core/features/feature.ts";
import { examine, type Finding } from "../../core/features/finding.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { MINUTE_MS } from "../../core/util/clock.ts";
import type { Profile } from "./config.ts";
import { createModel, profileSchema } from "./profiles.ts";

export const modelsFeature = defineFeature({
  config: { profiles: tablesOf(profileSchema) },
  probe: { subject: "models", run: examineModels },
});

/** Long enough for a local server to load its model. */
const PATIENCE_MS = MINUTE_MS;

export async function examineModels(
  { profiles }: { profiles: Record<string, Profile> },
  { disabled }: Pick<Runtime, "disabled">,
): Promise<Finding[]> {
  const enabled = Object.entries(profiles).filter(([, profile]) => profile.enabled);
  if (enabled.length === 0 && !disabled.some(({ section }) => section === "profiles")) {
    const detail = "none, so answers are measurements only. Set OPENAI_API_KEY or ANTHROPIC_API_KEY, or add a profile.";
    return [{ subject: "model", result: "unchecked", detail }];
  }
  return Promise.all(enabled.map(([id, profile]) => examine(`model ${id}`, () => askOnce(id, profile))));
}

/** Only a real question shows that the key, the model's name and the credit are all good. A failure has its remedy. */
async function askOnce(id: string, profile: Profile): Promise<string> {
  const model = createModel(id, { ...profile, timeout: Math.min(profile.timeout, PATIENCE_MS) });
  const { usage, learnt = [] } = await model.reply(
    { system: "This is a connection test.", turns: [{ role: "user", text: "Answer with the word OK." }], tools: [] },
    { onText() {}, onRestart() {}, onToolCall() {} },
    new AbortController().signal,
  );
  const isGuess = model.cost({ ...usage, estimated: false }, new Date()).estimated;
  const remarks = [
    ...learnt,
    ...(isGuess ? ["its price is not known, so costs are estimates until you set prices"] : []),
  ];
  return [`${model.modelId} answers`, ...remarks].join("; ");
}

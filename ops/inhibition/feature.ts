import { notInArray } from "drizzle-orm";
import { defineFeature } from "../../core/features/feature.ts";
import { onceExpired } from "../../core/retention/policy.ts";
import { type Job, ONLY_AT_START } from "../../core/runtime/background.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import type { InhibitionConfig } from "../incidents/config.ts";
import { rulesIn } from "./rules.ts";
import { inhibitionSides } from "./tables.ts";

export const inhibitionFeature = defineFeature({
  // The other rows go when their alerts end.
  retention: { sweep: { intake: [onceExpired(inhibitionSides.expiresAt)] } },
  reopens: true,
  open: (runtime, config: InhibitionConfig) => ({ jobs: [forgetFormerRules(runtime, config)] }),
});

/** If such a rule came back, sources that have recovered meanwhile would seem to fire. */
function forgetFormerRules({ db }: Runtime, config: InhibitionConfig): Job {
  const digests = rulesIn(config.inhibit_rules).map(({ digest }) => digest);
  return {
    name: "inhibition:config",
    role: "gateway",
    when: ONLY_AT_START,
    run: async () => void (await db.delete(inhibitionSides).where(notInArray(inhibitionSides.rule, digests))),
  };
}

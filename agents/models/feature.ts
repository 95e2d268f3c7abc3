import { tablesOf } from "../../core/config/fields.ts";
import { defineFeature } from "../../core/features/feature.ts";
import { examineModels } from "./probe.ts";
import { profileSchema } from "./profiles.ts";

export const modelsFeature = defineFeature({
  config: { profiles: tablesOf(profileSchema) },
  probe: { subject: "models", run: examineModels },
});

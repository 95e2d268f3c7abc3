import { defineFeature } from "../../core/features/feature.ts";
import type { OpsConfig } from "../config.ts";
import { sourceTools } from "./registry.ts";

export const sourcesFeature = defineFeature({
  name: "sources",
  open: ({ clock }, { sources }: Pick<OpsConfig, "sources">) => ({ tools: sourceTools(sources, clock) }),
});

import { defineFeature } from "../../core/features/feature.ts";
import { reportSections } from "./config.ts";

/** A report is made by a schedule's run. */
export const reportsFeature = defineFeature({ name: "reports", config: reportSections });

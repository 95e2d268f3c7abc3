import { defineFeature } from "../../core/features/feature.ts";

/** The way in for the console, the terminal, editors and other API clients. */
export const apiFeature = defineFeature({ name: "api" });

import { defineFeature } from "../../core/features/feature.ts";
import { type ServicesConfig, serviceSections } from "./catalogue.ts";

export const servicesFeature = defineFeature({
  config: serviceSections,
  checkConfig({ services }: ServicesConfig, check, directory) {
    for (const [id, { deliver_to }] of Object.entries(services))
      check.each(["services", id, "deliver_to"], deliver_to, (target) => directory.problemWithTarget(target));
  },
});

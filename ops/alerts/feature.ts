import { defineFeature } from "../../core/features/feature.ts";
import type { OpsConfig } from "../config.ts";
import { askAroundSilences } from "../incidents/after-silence.ts";
import { followConfig } from "../incidents/follow-config.ts";
import { investigateWorstFirst } from "../incidents/investigations.ts";
import { reviewWhenDue } from "../incidents/review/review.ts";
import { handleDeliveries } from "./deliveries.ts";
import { onceAlertsCanCome } from "./wake.ts";
import { pageForLostWatchdogs } from "./watchdog.ts";

export const alertsFeature = defineFeature({
  name: "alerts",
  open: (runtime, config: OpsConfig, { workerPlaces }: { workerPlaces: number }) => ({
    startGatewayJobs: () =>
      onceAlertsCanCome(runtime, config, () => {
        followConfig(runtime, config);
        pageForLostWatchdogs(runtime, config);
        handleDeliveries(runtime, config);
        askAroundSilences(runtime, config);
        reviewWhenDue(runtime, config);
        investigateWorstFirst(runtime, config, workerPlaces);
      }),
  }),
});

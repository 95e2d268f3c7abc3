import { defineFeature } from "../../core/features/feature.ts";
import { onceAlertsCanCome } from "../alerts/wake.ts";
import { pageForLostWatchdogs } from "../alerts/watchdog.ts";
import type { OpsConfig } from "../config.ts";
import { investigateWorstFirst } from "../diagnosis/investigations.ts";
import { reviewWhenDue } from "../incidents/review/review.ts";
import { askAroundSilences } from "./after-silence.ts";
import { handleDeliveries } from "./deliveries.ts";
import { followConfig } from "./follow-config.ts";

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

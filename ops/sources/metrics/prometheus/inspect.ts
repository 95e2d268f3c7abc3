import type { Tool } from "../../../../core/tools/tool.ts";
import type { Clock } from "../../../../core/util/clock.ts";
import type { SourceGroup } from "../../source.ts";
import { capacityAdvice } from "./inspection/advice.ts";
import { checkCertificates } from "./inspection/certificates.ts";
import { capacityForecast } from "./inspection/forecast.ts";
import { checkTargets } from "./inspection/targets.ts";
import { capacityUtilisation } from "./inspection/utilisation.ts";
import type { PrometheusSettings } from "./settings.ts";

export const inspectionTools = (group: SourceGroup<PrometheusSettings>, clock: Clock): Tool[] =>
  [checkTargets, checkCertificates, capacityUtilisation, capacityForecast, capacityAdvice].map((tool) =>
    tool(group, clock),
  );

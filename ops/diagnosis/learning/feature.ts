import { sql } from "drizzle-orm";
import { defineFeature } from "../../../core/features/feature.ts";
import { isBefore, isIn } from "../../../core/retention/policy.ts";
import { type MonitoredConfig, sourcesIn } from "../../alerts/monitored.ts";
import type { ReviewConfig } from "../../incidents/config.ts";
import { goWithIncident } from "../../incidents/retention.ts";
import type { PlaybooksConfig } from "../config.ts";
import { archiveUnusedLessons } from "./archive.ts";
import { causeRoutes } from "./cause-routes.ts";
import { learningCommands } from "./commands.ts";
import { type LearningConfig, learningSections } from "./config.ts";
import { lessonRoutes } from "./lesson-routes.ts";
import { learnFromStudies, studyEndedIncidents } from "./study.ts";
import { causes, lessons, lessonVersions } from "./tables.ts";

export const learningFeature = defineFeature({
  config: learningSections,
  retention: {
    sweep: { ofIncidents: goWithIncident(causes) },
    kept: { madeByPeople: [lessons, lessonVersions] },
    holdsIncident: (id, oldBefore) => sql`(${isIn(lessons.incidentId, id)}
    or exists (select from causes where incident_id = ${id} and not ${isBefore(causes.confirmedAt, oldBefore)}))`,
  },
  helpGroup: "incidents",
  reopens: true,
  open: (runtime, config: LearningConfig & PlaybooksConfig & ReviewConfig & MonitoredConfig) => ({
    commands: learningCommands(config),
    routes(server) {
      lessonRoutes(server, runtime);
      causeRoutes(server, runtime, config);
    },
    jobs:
      sourcesIn(config).length > 0
        ? [studyEndedIncidents(runtime, config), learnFromStudies(runtime), archiveUnusedLessons(runtime, config)]
        : [],
  }),
});

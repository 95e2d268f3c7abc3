import { defineFeature } from "../../../core/features/feature.ts";
import type { ReviewConfig } from "../../incidents/config.ts";
import type { PlaybooksConfig } from "../config.ts";
import { archiveUnusedLessons } from "./archive.ts";
import { causeRoutes } from "./cause-routes.ts";
import { learningCommands } from "./commands.ts";
import { type LearningConfig, learningSections } from "./config.ts";
import { lessonRoutes } from "./lesson-routes.ts";
import { learningRetention } from "./retention.ts";
import { learnFromStudies, studyEndedIncidents } from "./study.ts";

export const learningFeature = defineFeature({
  name: "learning",
  config: learningSections,
  retention: learningRetention,
  helpGroup: "incidents",
  open: (runtime, config: LearningConfig & PlaybooksConfig & ReviewConfig) => ({
    commands: learningCommands(config),
    routes(server) {
      lessonRoutes(server, runtime);
      causeRoutes(server, runtime, config);
    },
    jobs:
      Object.keys(config.alert_sources).length > 0
        ? [studyEndedIncidents(runtime, config), learnFromStudies(runtime), archiveUnusedLessons(runtime, config)]
        : [],
  }),
});

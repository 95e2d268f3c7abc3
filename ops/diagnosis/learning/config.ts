import { z } from "zod";
import { type ConfigOf, duration } from "../../../core/config/fields.ts";

export const learningSections = {
  learning: z
    .strictObject({
      settle_for: duration.prefault("5m").describe("How long after an incident ends its checks should look healthy"),
      archive_after: duration.prefault("180d").describe("How long a lesson may go unused before it is archived"),
    })
    .prefault({}),
};

export type LearningConfig = ConfigOf<typeof learningSections>;

import type { Feature } from "../core/features/feature.ts";
import { accessFeature } from "../gateway/access/feature.ts";
import { apiFeature } from "../gateway/api/feature.ts";
import { attachmentsFeature } from "../gateway/attachments/feature.ts";
import { auditFeature } from "../gateway/audit/feature.ts";
import { commandsFeature } from "../gateway/commands/feature.ts";
import { connectionsFeature } from "../gateway/connections/feature.ts";
import { inboundFeature } from "../gateway/inbound/feature.ts";
import { mirrorFeature } from "../gateway/mirror/feature.ts";
import { outboxFeature } from "../gateway/outbox/feature.ts";
import { pairingFeature } from "../gateway/pairing/feature.ts";
import { peopleFeature } from "../gateway/people/feature.ts";
import { storageFeature } from "../gateway/storage/feature.ts";
import { alertsFeature } from "../ops/alerts/feature.ts";
import { changesFeature } from "../ops/changes/feature.ts";
import { diagnosisFeature } from "../ops/diagnosis/feature.ts";
import { learningFeature } from "../ops/diagnosis/learning/feature.ts";
import { incidentsFeature } from "../ops/incidents/feature.ts";
import { ingestFeature } from "../ops/ingest/feature.ts";
import { inspectionFeature } from "../ops/inspection/feature.ts";
import { onCallFeature } from "../ops/oncall/feature.ts";
import { reportsFeature } from "../ops/reports/feature.ts";
import { schedulesFeature } from "../ops/schedules/feature.ts";
import { servicesFeature } from "../ops/services/feature.ts";
import { silencesFeature } from "../ops/silences/feature.ts";
import { sourcesFeature } from "../ops/sources/feature.ts";

/** Every part of the product. Commands, tools, retention and the doctor's findings come in this order. */
export const FEATURES = [
  // The gateway. The outbox stops before the mirror, whose files then have the last sends.
  commandsFeature,
  pairingFeature,
  peopleFeature,
  inboundFeature,
  apiFeature,
  connectionsFeature,
  attachmentsFeature,
  mirrorFeature,
  outboxFeature,
  accessFeature,
  auditFeature,
  storageFeature,

  // Operations
  sourcesFeature,
  alertsFeature,
  servicesFeature,
  incidentsFeature,
  silencesFeature,
  ingestFeature,
  onCallFeature,
  changesFeature,
  inspectionFeature,
  diagnosisFeature,
  learningFeature,
  schedulesFeature,
  reportsFeature,

  // The agents

  // The program
] as const;

type SectionsOf<Listed> = Listed extends readonly [infer First, ...infer Rest]
  ? (First extends { config: infer Sections } ? Sections : unknown) & SectionsOf<Rest>
  : unknown;

/** The sections of the config file. */
export const sections: SectionsOf<typeof FEATURES> = Object.assign(
  {},
  ...FEATURES.map(({ config }: Feature) => config),
);

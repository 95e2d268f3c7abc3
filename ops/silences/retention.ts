import { sql } from "drizzle-orm";
import { byAge, goesWith, isIn, type RetentionRules } from "../../core/retention/policy.ts";
import { silenceCopies, silencedAlerts, silences } from "./tables.ts";

/** Neither its alerts nor an Alertmanager have yet to hear that it ended, and the config would not bring it back. */
const isSilenceSettled = sql`sweep_at is null and config_key is null
  and not exists (select from silence_copies where silence_id = ${silences.id} and due_at is not null)`;

export const silencesRetention: RetentionRules = {
  sweep: {
    silences: [
      byAge("incidents", silences.endsAt, isSilenceSettled),
      ...[silencedAlerts, silenceCopies].map(({ silenceId }) => goesWith(silences.id, silenceId)),
    ],
  },
  holdsIncident: (id) => isIn(silences.incidentId, id),
};

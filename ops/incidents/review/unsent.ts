import { endPages, relaxPages } from "../../../core/outbox/live-pages.ts";
import { viewOf } from "../cards/card.ts";
import { endingLine } from "../cards/notices.ts";
import { hasJustEnded } from "../incidents.ts";
import type { Stage } from "./stage.ts";

/** Pages that have not gone out yet follow their incident: once it is answered or over, they wake nobody first. */
export const releasePages: Stage = async ({ tx, config, incident, session, alerts }) => {
  if (incident.pagedAt || !incident.toldAt) return;
  await relaxPages(tx, session.id);
  if (!hasJustEnded(incident, tx.now)) return;
  await endPages(tx, session.id, endingLine(await viewOf(tx, config, incident, alerts)));
};

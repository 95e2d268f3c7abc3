import { and, asc, inArray, isNull, ne } from "drizzle-orm";
import { post } from "../../../core/outbox/post.ts";
import { audienceOf } from "../../../core/sessions/audience.ts";
import { dependenciesOf } from "../../services/catalogue.ts";
import { dependencyNotice } from "../cards/notices.ts";
import { incidents } from "../tables.ts";
import type { Stage } from "./review.ts";

const isLive = ne(incidents.status, "resolved");

/** Links to trouble further down, whichever of the two incidents came first. */
export const linkToDependency: Stage = async ({ tx, config: { services }, incident, session }) => {
  const { service } = incident;
  if (!service || !Object.hasOwn(services, service)) return;
  if (!incident.relatedTo) {
    const needed = dependenciesOf(services, service);
    const below = await tx
      .select()
      .from(incidents)
      .where(and(isLive, inArray(incidents.service, needed)))
      .orderBy(asc(incidents.id));
    incident.relatedTo = needed.flatMap((name) => below.filter((other) => other.service === name))[0]?.id ?? null;
    const cause = below.find(({ id }) => id === incident.relatedTo);
    if (cause && incident.toldAt) {
      const to = await audienceOf(tx, session);
      await post(tx, { to, kind: "notice", say: dependencyNotice(incident, cause), sessionId: session.id });
    }
  }
  if (incident.owes !== "opened" && incident.owes !== "reopened") return;
  const dependents = Object.keys(services).filter((name) => dependenciesOf(services, name).includes(service));
  await tx
    .update(incidents)
    .set({ dueAt: tx.now })
    .where(and(isLive, isNull(incidents.relatedTo), inArray(incidents.service, dependents)));
};

import { type AlertmanagerClient, hasExpired } from "../../clients/alertmanager/client.ts";
import type { Labels } from "../../labels/matchers.ts";
import { compileMatchers, type Matcher } from "../../labels/matchers.ts";
import type { Copy, Silence } from "../tables.ts";
import { nameOf } from "../wording.ts";

/** Makes Alertmanager hold what it should of a silence. It looks before it writes, so it can be repeated from any point. */
export async function reconcile(client: AlertmanagerClient, silence: Silence, copy: Copy): Promise<void> {
  const ours = (await client.silences()).filter(({ comment }) => comment.includes(copy.id));
  if (silence.endedAt || copy.matcherSets.length === 0) {
    for (const remote of ours) if (!hasExpired(remote)) await client.expire(remote.id);
    return;
  }
  const firing = copy.exact ? (await client.alerts()).map(({ labels }) => labels) : [];
  for (const [at, wanted] of copy.matcherSets.entries()) {
    const mark = `(Dutyroom ${nameOf(silence)}, ${copy.id}/${at})`;
    const written = ours.filter(({ comment }) => comment.includes(mark));
    const [live, ...doubles] = written.filter((remote) => !hasExpired(remote));
    for (const { id } of doubles) await client.expire(id);
    // Somebody ended it there, which is theirs to do.
    if (!live && written.length > 0) continue;
    const matchers = live?.matchers ?? wanted;
    const exclusions = copy.exact ? excludeOthers(matchers, firing) : [];
    if (live && exclusions.length === 0) continue;
    await client.save({
      id: live?.id,
      matchers: [...matchers, ...exclusions],
      startsAt: silence.startsAt.toISOString(),
      endsAt: silence.endsAt.toISOString(),
      createdBy: silence.createdBy,
      comment: `${silence.reason} ${mark}`.trim(),
    });
  }
}

/** Alertmanager cannot say "and no other label", so each further label that an alert has is ruled out by name. */
function excludeOthers(matchers: Matcher[], firing: Labels[]): Matcher[] {
  const further = new Set(firing.filter(compileMatchers(matchers)).flatMap(Object.keys));
  for (const { name } of matchers) further.delete(name);
  return [...further].map((name) => ({ name, operator: "=", value: "" }));
}

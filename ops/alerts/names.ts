import { clip, oneLine } from "../../core/util/text.ts";
import type { Alert } from "./alert.ts";

export const UNNAMED = "Unnamed alert";

/** Names that senders give to many different alerts, with what each adds to the real one. */
const STAND_INS = new Map([
  ["DatasourceNoData", " (no data)"],
  ["DatasourceError", " (query failed)"],
  [UNNAMED, ""],
  // Sentry's, for an event without a message.
  ["<unknown>", ""],
  ["<untitled>", ""],
  ["<unlabeled event>", ""],
]);

/** The labels stay as they were sent, so that matchers and the sender's own silences still fit. */
export function withRealName(alert: Alert): Alert {
  const suffix = STAND_INS.get(alert.name);
  if (suffix === undefined) return alert;
  const { alertname: _name, severity: _severity, ...place } = alert.labels;
  const written = Object.entries(place).map((label) => label.join("="));
  const name = place.rulename ?? alert.summary ?? written.join(" ");
  return name ? { ...alert, name: clip(oneLine(name), 200) + suffix } : alert;
}

/** What `alertname` means in `group_by`. */
export function kindOf({ name, identity, labels: { alertname } }: Alert): string {
  return [alertname, name].find((written) => written !== undefined && !STAND_INS.has(written)) ?? identity;
}

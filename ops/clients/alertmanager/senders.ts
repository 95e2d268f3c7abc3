import type { OpsConfig } from "../../config.ts";
import type { Alertmanager } from "./settings.ts";

/** Each with the alert sources that it is known to post to. */
export function alertmanagersOf(config: OpsConfig): (Alertmanager & { alert_sources: string[] })[] {
  const senders = Object.keys(config.alert_sources).filter((id) => config.alert_sources[id]?.type === "alertmanager");
  const all = Object.entries(config.sources).flatMap(([id, source]) =>
    source.type === "alertmanager" ? { ...source, id } : [],
  );
  const usual = (id: string) => (senders.length === 1 && all.length === 1 ? senders : [id]);
  return all.map((one) => ({
    ...one,
    alert_sources: (one.alert_sources ?? usual(one.id)).filter((id) => senders.includes(id)),
  }));
}

/** The alert sources whose sender can be asked what fires. */
export const askableSources = (config: OpsConfig): string[] =>
  alertmanagersOf(config).flatMap(({ alert_sources }) => alert_sources);

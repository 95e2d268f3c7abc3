import type { Alertmanager, AlertmanagerSettings } from "./settings.ts";

export const ASK_SENDERS_JOB = "ask-senders";

export type AlertmanagersConfig = Record<"sources" | "alert_sources", Record<string, { type: string }>>;

const isAlertmanager = (source: { type: string }): source is AlertmanagerSettings => source.type === "alertmanager";

/** Each with the alert sources that it is known to post to. */
export function alertmanagersOf(config: AlertmanagersConfig): (Alertmanager & { alert_sources: string[] })[] {
  const senders = Object.keys(config.alert_sources).filter((id) => config.alert_sources[id]?.type === "alertmanager");
  const all = Object.entries(config.sources).flatMap(([id, source]) =>
    isAlertmanager(source) ? { ...source, id } : [],
  );
  const usual = (id: string) => (senders.length === 1 && all.length === 1 ? senders : [id]);
  return all.map((one) => ({
    ...one,
    alert_sources: (one.alert_sources ?? usual(one.id)).filter((id) => senders.includes(id)),
  }));
}

/** The alert sources whose sender can be asked what fires. */
export const askableSources = (config: AlertmanagersConfig): string[] =>
  alertmanagersOf(config).flatMap(({ alert_sources }) => alert_sources);

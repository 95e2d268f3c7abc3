import type { Scrape } from "../../core/metrics/feature-metrics.ts";
import { channelStates } from "./health.ts";
import { CHANNEL_STATES } from "./tables.ts";
export async function readChannelStates({ db, directory, now, gauge }: Scrape): Promise<void> {
  const states = gauge("channel_state", "1 for the state that a channel is in", "channel", "state");
  const quotas = gauge("channel_quota_used_ratio", "The share of monthly_quota that is used", "channel");
  for (const { id: channel, state: current, quota } of await channelStates(db, directory, now)) {
    for (const state of [...CHANNEL_STATES, "stopped"]) states.set({ channel, state }, Number(state === current));
    if (quota) quotas.set({ channel }, quota.used / quota.limit);
  }
}

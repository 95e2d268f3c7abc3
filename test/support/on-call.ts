import { alertSourceToml } from "./alerts.ts";

/** Alice's shift began an hour ago. */
export function rotaToml(keys = "") {
  const [start, time] = new Date(Date.now() - 3_600_000).toISOString().split("T");
  return `[rotas.primary]\npeople = ["alice", "bob"]\ntimezone = "UTC"\nshift = "daily"\nstart = "${start}"\nhandover = "${time.slice(0, 5)}"\n${keys}\n`;
}

export const pagingToml = (target = "hook:ops") =>
  `${rotaToml()}[escalations.night]\nnotify = ["oncall:primary"]\n${alertSourceToml([target], 'escalation = "night"')}`;

export async function pass(room, duration) {
  room.clock.advance(duration);
  await room.settle();
  await room.settle();
}

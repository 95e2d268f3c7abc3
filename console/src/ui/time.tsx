import { useSyncExternalStore } from "react";
import { dateTime, relative } from "./format.ts";

const TICK_MS = 15_000;

function subscribe(onTick: () => void) {
  const timer = setInterval(onTick, TICK_MS);
  return () => clearInterval(timer);
}

/** "5 min ago", kept current, with the exact time on hover. */
export function Time({ at }: { at: string }) {
  useSyncExternalStore(subscribe, () => Math.floor(Date.now() / TICK_MS));
  return (
    <time dateTime={at} title={dateTime(at)} className="whitespace-nowrap">
      {relative(at, Date.now())}
    </time>
  );
}

import type { QueryFilters } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { queryClient } from "./queries.ts";
import type { MirrorLine } from "./schema.ts";

const GATHER_MS = 400;
const RECONNECT_MS = 2000;

const topicOf = (line: MirrorLine) => (line.type === "record.changed" ? String(line.kind) : line.type.split(".")[0]);

/**
 * A fetch that is under way may have missed the news, but is let finish first. Cancelling it would undo "Show more",
 * and on a busy server a slow query would never end.
 */
function refresh(filters?: QueryFilters) {
  for (const { promise, queryKey } of queryClient.getQueryCache().findAll(filters)) {
    const again = () => queryClient.invalidateQueries({ queryKey, exact: true }, { cancelRefetch: false });
    void Promise.resolve(promise).then(again, again);
  }
}

/** However many events come, a query is fetched once for all that came together. Returns how to add one. */
function gatherTopics() {
  let topics: Set<unknown> | undefined;
  function flush(changed: Set<unknown>) {
    topics = undefined;
    refresh({
      predicate: ({ meta }) => Array.isArray(meta?.live) && meta.live.some((topic) => changed.has(topic)),
    });
  }
  return (line: MirrorLine) => {
    if (!topics) {
      topics = new Set();
      setTimeout(flush, GATHER_MS, topics);
    }
    topics.add(topicOf(line));
  };
}

/** Keeps what is on screen current. A hidden tab lets go, since browsers allow a site only six connections. */
export function useLiveUpdates(): "live" | "lost" {
  const [state, setState] = useState<"live" | "lost">("live");
  useEffect(() => {
    const notice = gatherTopics();
    let stream: EventSource | undefined;
    let retry: number | undefined;
    function disconnect() {
      stream?.close();
      clearTimeout(retry);
    }
    function connect() {
      disconnect();
      if (document.hidden) return;
      stream = new EventSource("/api/events");
      stream.onmessage = ({ data }) => notice(JSON.parse(data));
      stream.onopen = () => {
        setState("live");
        // Whatever happened while nobody was listening.
        refresh();
      };
      // The browser's own retries end at the first error status, such as a proxy's 502.
      stream.onerror = () => {
        disconnect();
        setState("lost");
        void queryClient.invalidateQueries({ queryKey: ["me"] });
        retry = setTimeout(connect, RECONNECT_MS);
      };
    }
    connect();
    document.addEventListener("visibilitychange", connect);
    return () => {
      disconnect();
      document.removeEventListener("visibilitychange", connect);
    };
  }, []);
  return state;
}

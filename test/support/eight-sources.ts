import { alertSourceToml } from "./alerts.ts";
import { freePort } from "./daemon.ts";

/** A large team's config. Nothing answers at its sources, except at a Prometheus that is given. */
export async function eightSourcesToml(prometheusUrl?: string) {
  const nowhere = `127.0.0.1:${await freePort()}`;
  const source = (type: string, url = `http://${nowhere}`, keys = "") =>
    `[sources.${type}]\ntype = "${type}"\nurl = "${url}"\n${keys}`;
  return [
    alertSourceToml(["hook:ops"]),
    source("prometheus", prometheusUrl),
    ...["alertmanager", "loki", "jaeger"].map((type) => source(type)),
    source("kubernetes", `https://${nowhere}`, 'token = "a-cluster-token"\nallow_writes = true'),
    source("postgres", `postgres://${nowhere}/a`, `questions = { viewer_url = "postgres://${nowhere}/a" }`),
    source("redis", `redis://${nowhere}`),
    source("github", undefined, 'token = "a-forge-token"\nrepositories = ["a/b"]\nallow_writes = true'),
  ].join("\n\n");
}

import type { ToolOutcome } from "../../../core/tools/tool.ts";
import { cannot, orSetback, restApi, Setback } from "../../clients/rest-api.ts";
import type { Named, ReadContext } from "../../clients/settings.ts";
import type { Answer } from "./answers.ts";
import type { Forge } from "./forge.ts";
import { githubForge } from "./github/forge.ts";
import { gitlabForge } from "./gitlab/forge.ts";
import type { ForgeSettings } from "./settings.ts";

const MOST_AT_ONCE = 5;

const HOSTS = {
  github: { product: "GitHub", forge: githubForge, accept: "application/vnd.github+json" },
  gitlab: { product: "GitLab", forge: gitlabForge, accept: "application/json" },
};

export interface Repository {
  source: Named<ForgeSettings>;
  path: string;
  service: string;
}

/** In a list, a repository's service is the last part of its path. */
export const repositoriesOf = (source: Named<ForgeSettings>): Repository[] =>
  Array.isArray(source.repositories)
    ? source.repositories.map((path) => ({ source, path, service: path.slice(path.lastIndexOf("/") + 1) }))
    : Object.entries(source.repositories).map(([service, path]) => ({ source, path, service }));

export function forgeFor({ source, path }: Repository, context: ReadContext): Forge {
  const { product, forge, accept } = HOSTS[source.type];
  const own = { accept, "user-agent": "Dutyroom", ...(source.token && { authorization: `Bearer ${source.token}` }) };
  const send = (to: string, init: RequestInit) =>
    fetch(source.url + to, { ...init, headers: { ...init.headers, ...own }, redirect: "manual" });
  const api = restApi({ product, source, send }, context);
  return forge({ ...api, json: (...request) => api.json(...request).then(context.redact) }, path);
}

const namesOf = (repositories: Repository[]): string =>
  repositories.map(({ source, path, service }) => `${service} (${source.id}:${path})`).join(", ");

/** Each repository once, though several services may share it. */
export function pick(all: Repository[], wanted: string | undefined): [Repository, ...Repository[]] {
  const keyOf = ({ source, path }: Repository) => `${source.id}:${path}`;
  const matching = all.filter((one) => !wanted || [one.service, one.path, keyOf(one)].includes(wanted));
  const [first, ...others] = new Map(matching.map((one) => [keyOf(one), one])).values();
  if (first) return [first, ...others];
  throw cannot(
    `No repository is configured for this under "${wanted ?? ""}".`,
    `Choose from: ${namesOf(all)}.`,
    "arguments",
  );
}

export function pickOne(all: Repository[], wanted: string | undefined): Repository {
  const found = pick(all, wanted);
  if (found.length === 1) return found[0];
  throw cannot("This needs one repository.", `Set service to one of: ${namesOf(found)}.`, "arguments");
}

export async function askEach(
  repositories: Repository[],
  context: ReadContext,
  ask: (forge: Forge) => Promise<Answer>,
): Promise<ToolOutcome> {
  const results = await Promise.all(
    repositories
      .slice(0, MOST_AT_ONCE)
      .map((one) => orSetback(ask(forgeFor(one, context)).then((answer) => ({ ...answer, path: one.path })))),
  );
  const setbacks = results.filter((result) => result instanceof Setback);
  const answers = results.flatMap((result) => (result instanceof Setback ? [] : result));
  const found = answers.filter(({ lines }) => lines.length > 0);
  if (found.length === 0 && setbacks[0]) return setbacks[0].outcome;

  const query = answers.map(({ path, query }) => `${path}: ${query}`).join("\n");
  const gaps = [
    ...(repositories.length > MOST_AT_ONCE
      ? [`Asked ${MOST_AT_ONCE} of ${repositories.length} repositories; name a service.`]
      : []),
    ...setbacks.map(({ message }) => message),
    ...answers.flatMap(({ path, gaps = [] }) => gaps.map((gap) => `${path}: ${gap}`)),
  ];
  if (found.length === 0 && repositories.length > MOST_AT_ONCE)
    return cannot(`Nothing so far. ${gaps.join(" ")}`, undefined, "arguments").outcome;
  if (found.length === 0) return { status: "empty", searched: [query, ...gaps].join("\n") };
  const text = found.map(({ path, lines }) => `${path}: ${lines.join("\n")}`).join("\n\n");
  return { status: "ok", evidence: { text, query, partial: gaps.join(" ") || undefined } };
}

import { isDeepStrictEqual } from "node:util";
import { CHANGE_CAUSE, HASH_LABEL, type Template, type Workload } from "./objects.ts";
import { quote } from "./survey.ts";

const REVISION = "deployment.kubernetes.io/revision";
export const RESTARTED_AT = "kubectl.kubernetes.io/restartedAt";

export interface Revision {
  number: number;
  /** A template that is deployed again gets a new number and gives up its old one. */
  formerNumbers: number[];
  /** When its template was first deployed. */
  createdAt: string;
  cause?: string;
  template: Template;
}

export const revisionNumberOf = ({ metadata }: Workload): number =>
  Number.parseInt(metadata.annotations[REVISION] ?? "", 10) || 0;

/** Newest first. */
export const revisionsOf = (deployment: Workload, replicaSets: Workload[]): Revision[] =>
  replicaSets
    .filter(({ metadata }) => metadata.ownerReferences.some(({ uid }) => uid === deployment.metadata.uid))
    .map((replicaSet) => {
      const { metadata, spec } = replicaSet;
      const { [HASH_LABEL]: _hash, ...labels } = spec.template.metadata.labels;
      return {
        number: revisionNumberOf(replicaSet),
        formerNumbers: metadata.annotations[`${REVISION}-history`]?.split(",").map(Number) ?? [],
        createdAt: metadata.creationTimestamp,
        cause: metadata.annotations[CHANGE_CAUSE],
        template: { ...spec.template, metadata: { ...spec.template.metadata, labels } },
      };
    })
    .sort((a, b) => b.number - a.number);

/** `kubectl --record` stores the whole command, so one that can set environment values is cut before them. */
export const showCause = (cause: string): string =>
  quote(cause.replace(/(\bkubectl\b.*?(?:\benv|\bpatch)\b).*/s, "$1 …"));

const containersIn = ({ spec }: Template) => [...(spec.containers ?? []), ...(spec.initContainers ?? [])];

export const imagesOf = (template: Template): string =>
  containersIn(template)
    .map(({ image }) => image)
    .join(", ");

const differingKeys = (a: Record<string, unknown>, b: Record<string, unknown>): string[] =>
  Object.keys({ ...a, ...b }).filter((key) => !isDeepStrictEqual(a[key], b[key]));

const byName = <Item extends { name: string }>(items: Item[] = []): Record<string, Item | undefined> =>
  Object.fromEntries(items.map((item) => [item.name, item]));

/** Images are shown; of everything else, only the name of what differs. Empty for a mere restart. */
export function changesBetween(before: Template, after: Template): string[] {
  const [old, now] = [byName(containersIn(before)), byName(containersIn(after))];
  const inContainers = differingKeys(old, now).flatMap((name) => {
    const [was, is] = [old[name], now[name]];
    if (!was || !is) return `${is ? "+" : "-"} container ${name}`;
    return differingKeys(was, is).map((key) => {
      if (key === "image") return `${was.image} → ${is.image}`;
      return key === "env" ? `env ${differingKeys(byName(was.env), byName(is.env)).join(", ")}` : `${name} ${key}`;
    });
  });
  const marksOf = ({ metadata }: Template) => ({ ...metadata.labels, ...metadata.annotations });
  const elsewhere = [...differingKeys(before.spec, after.spec), ...differingKeys(marksOf(before), marksOf(after))];
  return [...inContainers, ...elsewhere.filter((key) => !["containers", "initContainers", RESTARTED_AT].includes(key))];
}

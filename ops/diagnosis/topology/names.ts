import type { Bounds } from "../../../core/tools/signs.ts";
import { grouped } from "../../../core/util/collections.ts";
import {
  hostIn,
  isElsewhere,
  isInOtherNamespace,
  isOfSharedServer,
  type Labels,
  nameOf,
  type Subject,
  serviceAt,
  subjectOf,
} from "../../labels/subject.ts";

const LOOPBACK = /^(localhost|127\.|\[::1\])/;

/** What proxies, charts and habits add to a service's name. */
const DECORATIONS = [
  /\..*/,
  /[-_](\d+|https?|grpc|[\da-f]{20})$/,
  /[-_](svc|service|headless|cluster|backend|be|servers?|upstream|pool|primary|master|rw|ro|group|consumers?|cg|hpa)$/,
  /^(be|bk|backend|svc|srv|upstream|cluster|cg|group|data|pvc|storage)[-_]/,
];

/**
 * The known service that a label's value stands for, such as "stock" for `outbound|80||stock.shop.svc.cluster.local`
 * or `shop-stock-8080@kubernetes`. One that is not known loses only what is surely no part of its name.
 */
export function resolveName(given: string, isKnown: (name: string) => boolean, namespaces: string[] = []): string {
  if (isKnown(given)) return given;
  const [, routed, provider] =
    /^(.+)@(kubernetes\w*|docker|file|swarm|consul\w*|ecs|nomad|internal)$/.exec(given) ?? [];
  const address = (routed ?? given).replace(/^(in|out)bound\|[^|]*\|[^|]*\|/, "");
  let name = /^([a-z]+:\/\/[^ ]+|[\w.-]+(:\d+)?)$/.test(address) ? serviceAt(address) : address;
  if (provider?.startsWith("kubernetes")) {
    const namespace = namespaces.filter((one) => name.startsWith(`${one}-`)).sort((a, b) => b.length - a.length)[0];
    name =
      name.slice((namespace ?? name.split("-")[0] ?? "").length + 1).replace(/-(\d+|https?|[\da-f]{20})$/, "") || name;
  }
  const tried = new Set([name]);
  for (const one of tried) {
    if (isKnown(one)) return one;
    for (const decoration of DECORATIONS) tried.add(one.replace(decoration, ""));
    // Kong and Envoy Gateway write the namespace first.
    for (const namespace of namespaces)
      if (/^[-_./]/.test(one.slice(namespace.length)) && one.startsWith(namespace))
        tried.add(one.slice(namespace.length + 1));
  }
  return name;
}

/** Who there is, going by scrape targets and pods, and which of them an alert's search may take in. */
export class Names {
  readonly bounds: Bounds;
  /** Other names of a service, such as its job's or its Deployment's. */
  readonly aliases = new Map<string, string>();
  readonly #namespacesOf = new Map<string, Set<string | undefined>>();
  /** Those that are seen to serve requests. */
  readonly servers = new Set<string>();
  /** By pod, or outside Kubernetes by address. */
  readonly #copies = new Map<string, Subject>();
  readonly #clusters: Set<string | undefined>;
  readonly #zones = new Map<string, string>();
  readonly #namespaces: string[];

  /** `places` are series that say where pods run, and what machines are called. */
  constructor(targets: Labels[], places: Labels[], bounds: Bounds) {
    this.bounds = bounds;
    this.#clusters = new Set(targets.map((labels) => subjectOf(labels).cluster));
    const isNear = ({ subject }: { subject: Subject }) => !isElsewhere(subject, bounds);
    const [scraped = [], placed = []] = [targets, places].map((all) =>
      all.map((labels) => ({ labels, subject: subjectOf(labels) })).filter(isNear),
    );
    for (const { subject } of scraped) this.add(subject.workload, subject.namespace);
    const others = scraped.flatMap(({ labels, subject: { workload, pod } }) =>
      [
        subjectOf({ pod }).workload,
        labels.job,
        labels.app,
        labels.service,
        labels.instance && hostIn(labels.instance),
      ].flatMap((alias) => (alias && workload && !this.has(alias) ? [{ alias, workload }] : [])),
    );
    for (const [alias, [first, ...rest]] of grouped(others, ({ alias }) => alias)) {
      if (first && rest.every(({ workload }) => workload === first.workload)) this.aliases.set(alias, first.workload);
    }
    for (const { labels, subject } of [...scraped, ...placed]) {
      const { workload, namespace, pod, node, zone } = subject;
      this.add(workload && (this.aliases.get(workload) ?? workload), namespace);
      if (pod && node) this.#copies.set(pod, subject);
      if (node && zone) this.#zones.set(node, zone);
      // Node exporter knows a machine by its address, and Kubernetes by its name.
      const address = labels.internal_ip ?? labels.host_ip ?? (labels.nodename && hostIn(labels.instance ?? ""));
      if (node && address && address !== node) this.aliases.set(address, node);
    }
    this.#placeOnMachines(scraped.map(({ subject }) => subject));
    const namespaces = [...this.#namespacesOf.values()].flatMap((some) => [...some]);
    this.#namespaces = [...new Set([bounds.namespace, ...namespaces])].flatMap((name) => name ?? []);
  }

  /** A target runs on the machine that is scraped at the same host. One with a single service is known by its name. */
  #placeOnMachines(targets: Subject[]): void {
    const machines = new Set(targets.flatMap(({ workload, node }) => (workload ? [] : (node ?? []))));
    for (const target of targets) {
      const host = hostIn(target.instance ?? "");
      const node = this.aliases.get(host) ?? host;
      if (
        target.instance &&
        target.workload &&
        !target.pod &&
        machines.has(host) &&
        !this.has(node) &&
        !LOOPBACK.test(host)
      )
        this.#copies.set(target.instance, { ...target, node });
    }
  }

  has(name: string): boolean {
    return this.#namespacesOf.has(name);
  }

  add(name: string | undefined, namespace?: string): void {
    if (name)
      this.#namespacesOf.set(name, (this.#namespacesOf.get(name) ?? new Set<string | undefined>()).add(namespace));
  }

  /** A series' subject under its service's one name, with its pod's node and that node's zone. */
  of(labels: Labels): Subject & { service: string } {
    const subject = subjectOf(labels);
    // Elasticsearch and its like have clusters of their own, which no scrape target is in.
    if (!this.#clusters.has(subject.cluster) && isOfSharedServer(labels.__name__ ?? "", labels))
      subject.cluster = undefined;
    // A service's job may scrape its machines too.
    if (labels.job && this.servers.has(labels.job)) subject.workload ??= labels.job;
    const name = nameOf(subject) ?? "unknown";
    const where = subject.node ?? this.#copies.get(subject.instance ?? "")?.node;
    const node = where && !subject.workload ? (this.aliases.get(where) ?? where) : where;
    // A pod's name is its workload's own, whereas a proxy or a broker has its own ways to spell one.
    const workload = subject.workload && (subject.pod ? (this.aliases.get(name) ?? name) : this.resolve(name));
    const service = workload ?? node ?? name;
    return Object.assign(subject, { node, zone: subject.zone ?? this.#zones.get(node ?? ""), service });
  }

  resolve(given: string): string {
    const name = resolveName(given, (one) => this.has(one) || this.aliases.has(one), this.#namespaces);
    return this.aliases.get(name) ?? name;
  }

  /** A call by a bare name stays in the caller's namespace, if that has such a service. */
  namespaceOf(callee: string, callers: string | undefined): string | undefined {
    return this.#namespacesOf.get(callee)?.has(callers) ? callers : undefined;
  }

  /** Whether the name alone leaves open which service is meant. */
  hasNamesakes(service: string): boolean {
    return !this.bounds.namespace && [...(this.#namespacesOf.get(service) ?? [])].filter(Boolean).length > 1;
  }

  /** Leaves out other clusters, and namesakes of the alert's neighbours in other namespaces. */
  admits(service: string, where: Bounds): boolean {
    const hasNamesake = this.#namespacesOf.get(service)?.has(this.bounds.namespace);
    return !isElsewhere(where, this.bounds) && !(isInOtherNamespace(where, this.bounds) && hasNamesake);
  }

  get runsOn(): [service: string, node: string][] {
    const pairs = [...this.#copies.values()].flatMap(({ workload = "", node = "", ...where }) => {
      const service = this.aliases.get(workload) ?? workload;
      return this.admits(service, where) ? [[service, node] satisfies [string, string]] : [];
    });
    return [...new Map(pairs.map((pair) => [pair.join("\n"), pair])).values()];
  }

  /** An address is of no use to anyone else, and each pod has one. */
  get otherNames(): [alias: string, service: string][] {
    return [...this.aliases].filter(([alias]) => /[a-z]/i.test(alias));
  }

  get zones(): [node: string, zone: string][] {
    return [...this.#zones];
  }
}

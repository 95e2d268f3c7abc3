import { expect, it } from "vitest";
import { KUBELET, NODE_EXPORTER, podOf, STATE_METRICS } from "../../test/support/stack-labels.ts";
import { callersIn, dependentsOf, serviceOf, serviceSections } from "./catalogue.ts";

const catalogueOf = (entries) => serviceSections.services.parse(entries);
const postgresExporter = "orders-db-prometheus-postgres-exporter";

it.each([
  ["KubePodCrashLooping", podOf("stock"), "stock"],
  ["KubeDeploymentReplicasMismatch", { ...STATE_METRICS, deployment: "stock" }, "stock"],
  ["KubeStatefulSetReplicasMismatch", { ...STATE_METRICS, statefulset: "orders-db" }, "orders-db"],
  ["KubeHpaMaxedOut", { ...STATE_METRICS, horizontalpodautoscaler: "stock" }, "stock"],
  ["CPUThrottlingHigh", { ...KUBELET, pod: "stock-6f6cfc45b-h5m2n", container: "istio-proxy" }, "stock"],
  ["TargetDown", { job: "stock-metrics", service: "stock-metrics", namespace: "shop" }, "stock"],
  ["TargetDown of the kubelet", { job: "kubelet", service: KUBELET.service }, undefined],
  ["NodeFilesystemAlmostOutOfSpace", { ...NODE_EXPORTER, mountpoint: "/" }, undefined],
  ["KubeNodeNotReady", { ...STATE_METRICS, node: "worker-2" }, undefined],
  ["ProbeFailed", { job: "blackbox", instance: "http://stock.shop.svc:8080/health" }, "stock"],
  ["PostgresqlDown", { job: postgresExporter, service: postgresExporter, instance: "10.0.1.9:9187" }, "orders-db"],
  ["an alert with only a job", { job: "api", instance: "api-1:8080" }, undefined],
  ["an alert whose job is its service", { job: "api", service: "api" }, "api"],
])("finds the service of %s, though the catalogue lists the exporters", (_, labels, service) => {
  const exporters = catalogueOf({ "kube-state-metrics": {}, kubelet: {}, "node-exporter": {}, blackbox: {} });
  expect(serviceOf(exporters, labels)).toBe(service);
});

it("prefers an entry's labels, then a listed name, to what the labels suggest", () => {
  const catalogue = catalogueOf({
    platform: { labels: { job: "kube-state-metrics" } },
    vault: { labels: { job: "kube-state-metrics", namespace: "vault" } },
    api: {},
    "billing-metrics": {},
  });
  expect(serviceOf(catalogue, podOf("stock"))).toBe("platform");
  expect(serviceOf(catalogue, { ...podOf("stock"), namespace: "vault" })).toBe("vault");
  expect(serviceOf(catalogue, { job: "api", service: "unlisted" })).toBe("api");
  expect(serviceOf(catalogue, { service: "billing-metrics" })).toBe("billing-metrics");
  expect(serviceOf(catalogue, { job: "platform" })).toBeUndefined();
});

it("finds all that need a service, through others and around a circle", () => {
  const services = catalogueOf({
    web: { dependencies: ["api", "api"] },
    api: { dependencies: ["db"] },
    db: { dependencies: ["api"] },
    mail: {},
  });
  expect(dependentsOf(services, "db")).toEqual(["api", "web"]);
  expect(dependentsOf(services, "mail")).toEqual([]);
  expect(callersIn(services).get("api")).toEqual(["web", "db"]);
});

import { expect, it } from "vitest";
import { seededUniform } from "../../test/support/series.ts";
import { resolveName } from "../diagnosis/topology/names.ts";
import { isElsewhere, serviceOf, subjectOf } from "./subject.ts";

const KUBE_STATE = { job: "kube-state-metrics", service: "kube-prometheus-stack-kube-state-metrics" };
const KUBELET = { job: "kubelet", service: "kube-prometheus-stack-kubelet", instance: "10.0.0.4:10250" };

it.each([
  ["stock", { ...KUBE_STATE, namespace: "shop", pod: "stock-6f6cfc45b-h5m2n" }],
  ["stock", { ...KUBE_STATE, pod: "kube-state-metrics-5d8f7c9b6-x2x4z", exported_pod: "stock-0" }],
  ["stock", { ...KUBE_STATE, deployment: "stock" }],
  ["stock", { ...KUBELET, pod: "stock-6f6cfc45b-h5m2n", container: "app" }],
  ["stock", { "service.name": "stock", job: "otel-collector" }],
  ["stock", { job: "shop/stock" }],
  ["orders-db", { job: "orders-db-prometheus-postgres-exporter", instance: "10.0.0.9:9187" }],
  ["redis", { job: "redis-exporter", instance: "10.0.0.9:9121" }],
  ["pay.example.com", { job: "blackbox", instance: "https://pay.example.com/health" }],
  ["db-1", { job: "node-exporter", instance: "db-1:9100" }],
  ["orders-db", { job: "yace", dimension_DBInstanceIdentifier: "orders-db", instance: "yace:5000" }],
  ["mail", { job: "cloudwatch-exporter", exported_job: "aws_sqs", queue_name: "mail" }],
  ["mail", { job: "stackdriver-exporter", subscription_id: "mail" }],
  ["stock", { job: "stock", table_name: "items" }],
  ["stock", { job: "cert-manager", service: "cert-manager", name: "stock-server-tls", issuer_name: "internal" }],
  ["stock", { job: "x509-certificate-exporter", secret_name: "tls-stock", issuer_CN: "R3" }],
  ["checkout", { job: "yace", service: "checkout", dimension_DBInstanceIdentifier: "orders-db" }],
  ["checkout", { job: "cert-manager", service: "checkout", name: "wildcard-tls", issuer_name: "internal" }],
  ["stock", { __name__: "aws_sdk_calls_total", job: "stock", table_name: "items" }],
  ["node-2", { ...KUBELET, node: "node-2" }],
])("finds %s in %j", (name, labels) => {
  expect(serviceOf(labels)).toBe(name);
});

it("takes any pod of a Deployment, a DaemonSet or a StatefulSet to its workload", () => {
  const random = seededUniform(7);
  const draw = (letters, length) =>
    Array.from({ length }, () => letters[Math.floor(random() * letters.length)]).join("");
  const suffix = (length) => draw("bcdfghjklmnpqrstvwxz2456789", length);
  for (let turn = 0; turn < 300; turn++) {
    const workload = Array.from({ length: 1 + (turn % 3) }, () => `${draw("bcdgklmnprst", 3)}a${draw("nrst", 2)}`).join(
      "-",
    );
    for (const end of [`${suffix(9 + (turn % 2))}-${suffix(5)}`, suffix(5), turn]) {
      expect(subjectOf({ ...KUBELET, pod: `${workload}-${end}` }).workload).toBe(workload);
    }
  }
});

it.each([
  [true, { cluster: "eu" }, { cluster: "us" }],
  [true, { region: "eu" }, { region: "us" }],
  [true, { environment: "staging" }, { environment: "prod" }],
  [true, { namespace: "shop-staging" }, { namespace: "shop" }],
  [false, { environment: "production" }, { environment: "prod" }],
  [false, { namespace: "kube-system" }, { namespace: "shop" }],
  [false, {}, { cluster: "us", namespace: "shop" }],
])("is out of bounds (%s): %j for an alert in %j", (expected, thing, alert) => {
  expect(isElsewhere(thing, alert)).toBe(expected);
});

it.each([
  ["outbound|80||stock.shop.svc.cluster.local", "stock"],
  ["shop-stock-8080@kubernetes", "stock"],
  ["http://stock:8080/v1", "stock"],
  ["be_stock", "stock"],
  ["shop.stock.80", "stock"],
  ["api.stripe.com:443", "api.stripe.com"],
  ["stock-report", "stock-report"],
])("reads the callee %s as %s", (given, name) => {
  expect(resolveName(given, (one) => one === "stock", ["shop"])).toBe(name);
});
